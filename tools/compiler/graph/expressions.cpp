#include "compiler/graph/expressions.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "compiler/refusal.hpp"

namespace ingot::compiler {

int normalise_axis(std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    refuse("axis {} is out of range for rank {}", axis, rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  Shape result = a.size() < b.size() ? b : a;
  const Shape& shorter = a.size() < b.size() ? a : b;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& size = result[result.size() - shorter.size() + axis];
    if (size == 1) {
      size = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != size) {
      refuse("shapes {} and {} do not broadcast", to_string(a), to_string(b));
    }
  }
  return result;
}

Axes identity_perm(int rank) {
  Axes perm(rank);
  std::iota(perm.begin(), perm.end(), 0);
  return perm;
}

Axes inverse(const Axes& perm) {
  Axes result(perm.size());
  for (std::size_t axis = 0; axis < perm.size(); ++axis) {
    result.at(perm[axis]) = static_cast<int>(axis);
  }
  return result;
}

Shape permuted(const Shape& values, const Axes& perm) {
  Shape result;
  for (const int axis : perm) {
    result.push_back(values.at(axis));
  }
  return result;
}

Value reshape(Value x, Shape shape) {
  return x.builder().add(op::Reshape{std::move(shape)}, {x});
}

Value unsqueeze(Value x, int axis) {
  Shape shape = x.shape();
  shape.insert(shape.begin() + normalise_axis(axis, x.rank() + 1), 1);
  return reshape(x, std::move(shape));
}

Value with_rank(Value x, int rank) {
  Shape shape = x.shape();
  shape.insert(shape.begin(), std::max(rank - x.rank(), 0), 1);
  return reshape(x, std::move(shape));
}

Value transpose(Value x, Axes perm) {
  return x.builder().add(op::Transpose{std::move(perm)}, {x});
}

Value move_axis(Value x, int from, int to) {
  Axes perm = identity_perm(x.rank());
  const int moved = normalise_axis(from, x.rank());
  perm.erase(perm.begin() + moved);
  perm.insert(perm.begin() + normalise_axis(to, x.rank()), moved);
  return transpose(x, std::move(perm));
}

Value slice(Value x, int axis, std::int64_t start, std::int64_t count, std::int64_t step) {
  op::Slice part{Shape(x.rank(), 0), Shape(x.rank(), 1), x.shape()};
  axis = normalise_axis(axis, x.rank());
  part.starts[axis] = start;
  part.steps[axis] = step;
  part.shape[axis] = count;
  return x.builder().add(std::move(part), {x});
}

Value concat(const Values& parts, int axis) {
  if (parts.empty()) {
    refuse("there is nothing to join");
  }
  return parts[0].builder().add(op::Concat{normalise_axis(axis, parts[0].rank())}, parts);
}

Value pad(Value x, Shape before, Shape after, Value fill) {
  return x.builder().add(op::Pad{std::move(before), std::move(after)}, {x, fill});
}

Value expand(Value x, Shape shape) {
  return x.builder().add(op::Expand{std::move(shape)}, {x});
}

Value gather(Value x, Value indices, int axis) {
  axis = normalise_axis(axis, x.rank());
  if (indices.is_constant() && indices.count() != 0 && !detail::is_float(indices.type())) {
    Shape picks = indices.integers();
    const std::int64_t size = x.size(axis);
    bool is_even = true;
    for (std::size_t at = 0; at < picks.size(); ++at) {
      if (picks[at] < -size || picks[at] >= size) {
        if (x.builder().is_guarded()) {  // Only a run that comes here fails.
          return x.builder().add(op::Gather{axis}, {x, indices});
        }
        refuse("index {} is out of range for axis {} of shape {}", picks[at], axis,
               to_string(x.shape()));
      }
      picks[at] += picks[at] < 0 ? size : 0;
      is_even = is_even && (at < 2 || picks[at] - picks[at - 1] == picks[1] - picks[0]);
    }
    if (is_even) {
      Shape shape = x.shape();
      shape.insert(shape.erase(shape.begin() + axis), indices.shape().begin(),
                   indices.shape().end());
      const std::int64_t step = picks.size() == 1 ? 1 : picks[1] - picks[0];
      return reshape(slice(x, axis, picks[0], indices.count(), step), std::move(shape));
    }
    indices = convert(indices, Type::Int32);
  }
  return x.builder().add(op::Gather{axis}, {x, indices});
}

Value filled(Builder& builder, Type type, Shape shape, double value) {
  return expand(builder.scalar(type, value), std::move(shape));
}

Value real_constant(Builder& builder, Type type, Shape shape, const std::vector<double>& values) {
  return type == Type::Float64
             ? builder.constant(std::move(shape), values)
             : builder.constant(std::move(shape), std::vector<float>(values.begin(), values.end()));
}

Value convert(Value x, Type type) {
  return x.builder().add(op::Convert{type}, {x});
}

Value bit_cast(Value x, Type type) {
  return x.builder().add(op::Convert{type, true}, {x});
}

Value sort_keys(Value x) {
  if (!detail::is_float(x.type())) {
    return x;
  }
  const Value magnitude =
      bit_cast(unary(UnaryFunction::Abs, x), x.type() == Type::Float64 ? Type::Int64 : Type::Int32);
  const Value is_negative = binary(BinaryFunction::Less, x, scalar_like(x, 0));
  const Value infinite =
      bit_cast(scalar_like(x, std::numeric_limits<double>::infinity()), magnitude.type());
  return select(is_negative, unary(UnaryFunction::Negate, magnitude),
                binary(BinaryFunction::Minimum, magnitude, infinite + 1));
}

Value unary(UnaryFunction function, Value x, float alpha, float beta) {
  return x.builder().add(op::Unary{function, alpha, beta}, {x});
}

Value binary(BinaryFunction function, Value a, Value b) {
  return a.builder().add(op::Binary{function}, {a, b});
}

Value select(Value condition, Value then, Value otherwise) {
  return condition.builder().add(op::Select{}, {condition, then, otherwise});
}

Value scalar_like(Value x, double value) {
  return x.builder().scalar(x.type(), value);
}

Value quantise(Value x, Quantisation to) {
  return x.builder().add(op::Quantise{to}, {x});
}

Value dequantise(Value x, Quantisation from) {
  return x.builder().add(op::Dequantise{from}, {x});
}

namespace {

Bytes flipped_bytes() {
  Bytes entries(256);
  for (std::size_t byte = 0; byte < entries.size(); ++byte) {
    entries[byte] = static_cast<std::byte>(byte ^ 0x80U);
  }
  return entries;
}

}  // namespace

Value flip_sign(Value x) {
  if (size_of(x.type()) == 2) {
    return x.builder().add(op::FlipSign{}, {x});
  }
  const Type type = x.type() == Type::Int8 ? Type::UInt8 : Type::Int8;
  return x.builder().add(op::Lookup{type, flipped_bytes()}, {x});
}

std::int32_t unsigned_offset(Type type) {
  return type == Type::UInt8 ? -INT8_MIN : (type == Type::UInt16 ? -INT16_MIN : 0);
}

bool is_sign_flip(const Node& node) {
  const auto* lookup = node.as<op::Lookup>();
  return node.as<op::FlipSign>() != nullptr || (lookup != nullptr && is_sign_flip(*lookup));
}

bool is_sign_flip(const op::Lookup& lookup) {
  return lookup.entries == flipped_bytes();
}

Value reduce(Reduction reduction, Value x, Axes axes) {
  std::vector<bool> is_reduced(x.rank());
  for (int& axis : axes) {
    axis = normalise_axis(axis, x.rank());
    is_reduced[axis] = true;
  }
  if (reduction >= Reduction::ArgMin) {
    return x.builder().add(op::Reduce{reduction, axes.at(0), axes.at(0) + 1}, {x});
  }
  // An integer mean rounds, so it must divide only once. Float64 has no step for a mean.
  if (reduction == Reduction::Mean && x.type() != Type::Float32) {
    const Value sum = reduce(Reduction::Sum, x, axes);
    const std::int64_t terms = x.count() / std::max<std::int64_t>(sum.count(), 1);
    return sum / static_cast<double>(terms);
  }
  // One node for each run of reduced axes; axes of size 1 do not break a run.
  for (int last = x.rank(); last > 0; --last) {
    if (is_reduced[last - 1]) {
      int first = last - 1;
      while (first > 0 && (is_reduced[first - 1] || x.size(first - 1) == 1)) {
        --first;
      }
      while (!is_reduced[first]) {
        ++first;
      }
      x = x.builder().add(op::Reduce{reduction, first, last}, {x});
      last = first + 1;
    }
  }
  return x;
}

Value softmax(Value x, int axis, bool log) {
  return move_axis(x.builder().add(op::Softmax{log}, {move_axis(x, axis, -1)}), -1, axis);
}

Value matmul(Value a, Value b) {
  const Value product = a.builder().add(
      op::MatMul{}, {a.rank() == 1 ? unsqueeze(a, 0) : a, b.rank() == 1 ? unsqueeze(b, 1) : b});
  Shape shape = product.shape();
  if (a.rank() == 1) {
    shape.erase(shape.end() - 2);
  }
  if (b.rank() == 1) {
    shape.pop_back();
  }
  return reshape(product, std::move(shape));
}

}  // namespace ingot::compiler
