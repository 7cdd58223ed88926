#include "compiler/import/onnx/operators/common.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ingot::compiler::importer {

std::int64_t floor_divide(std::int64_t a, std::int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

Shape sizes(const Shape& shape, int first, int last) {
  if (first < 0 || first > last || last > length(shape)) {
    refuse("the shape {} has too few axes", to_string(shape));
  }
  return {shape.begin() + first, shape.begin() + last};
}

Shape joined(Shape front, const Shape& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Axes axis_range(int first, int last) {
  Axes axes(static_cast<std::size_t>(std::max(last - first, 0)));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Axes distinct_axes(const Shape& axes, int rank) {
  Axes result;
  for (const std::int64_t given : axes) {
    const int axis = normalise_axis(given, rank);
    if (std::count(result.begin(), result.end(), axis) != 0) {
      refuse("axis {} is named twice", axis);
    }
    result.push_back(axis);
  }
  return result;
}

void expect_shape(Value x, const Shape& shape, std::string_view what) {
  if (x.shape() != shape) {
    refuse("{} has shape {}, but {} is needed", what, to_string(x.shape()), to_string(shape));
  }
}

void expect_count(std::size_t count, std::int64_t expected, std::string_view what) {
  if (static_cast<std::int64_t>(count) != expected) {
    refuse("{} has {} values, but needs {}", what, count, expected);
  }
}

Value regroup(Value x, int first, int last, const Shape& replacement) {
  return reshape(x,
                 joined(joined(sizes(x.shape(), 0, first), replacement), sizes(x.shape(), last)));
}

Value merge_axes(Value x, int first, int last) {
  return regroup(x, first, last, {element_count(sizes(x.shape(), first, last))});
}

Value element(Value x, int axis, std::int64_t position) {
  axis = normalise_axis(axis, x.rank());
  return regroup(slice(x, axis, position, 1), axis, axis + 1, {});
}

Value stack(Values parts, int axis) {
  for (Value& part : parts) {
    part = unsqueeze(part, axis);
  }
  return concat(parts, axis);
}

Value reversed(Value x, int axis) {
  return x.count() == 0 ? x : slice(x, axis, x.size(axis) - 1, x.size(axis), -1);
}

Value along(Value vector, int axis, int rank) {
  Shape shape(static_cast<std::size_t>(rank), 1);
  shape[normalise_axis(axis, rank)] = vector.count();
  return reshape(vector, shape);
}

Value pad_axis(Value x, int axis, std::int64_t before, std::int64_t after, double fill) {
  axis = normalise_axis(axis, x.rank());
  Shape front(x.shape().size(), 0);
  Shape back = front;
  front[axis] = std::max<std::int64_t>(before, 0);
  back[axis] = std::max<std::int64_t>(after, 0);
  const std::int64_t size = x.size(axis) + before + after;
  return slice(pad(x, front, back, scalar_like(x, fill)), axis, front[axis] - before, size);
}

Value fitted(Value parameter, Value x, std::string_view what) {
  if (broadcast_shapes(parameter.shape(), x.shape()) != x.shape()) {
    refuse("{} has shape {}, which does not broadcast to {}", what, to_string(parameter.shape()),
           to_string(x.shape()));
  }
  return parameter;
}

Value iota(const Call& call, std::int64_t count) {
  call.reserve_table({count});
  const auto listed = [&](std::int64_t size) {
    Shape values(static_cast<std::size_t>(size));
    std::iota(values.begin(), values.end(), 0);
    return vector_constant(call, values);
  };
  constexpr std::int64_t longest_listed = 2048;
  if (count <= longest_listed) {
    return listed(count);
  }
  // As a grid, which need not be stored.
  const auto side = static_cast<std::int64_t>(std::ceil(std::sqrt(static_cast<double>(count))));
  const Value grid = unsqueeze(listed(side) * static_cast<double>(side), 1) + listed(side);
  return slice(reshape(grid, {side * side}), 0, 0, count);
}

Value real_constant(const Call& call, Type type, Shape shape, const std::vector<double>& values) {
  return compiler::real_constant(call.builder(), type, std::move(shape), values);
}

Value wrapped_indices(Value indices, Value size) {
  const Value wide = convert(indices, Type::Int64);
  return select(less(wide, scalar_like(wide, 0)), wide + size, wide);
}

Values with_common_type(const Call& call, Values values) {
  const auto breadth = [](Type type) {
    return type == Type::Bool ? 0 : size_of(type) + (detail::is_float(type) ? sizeof(double) : 0);
  };
  Type common = values.front().type();
  for (const Value value : values) {
    if (value.type() != common && breadth(value.type()) == breadth(common)) {
      refuse("its inputs mix {} and {}", name_of(common), name_of(value.type()));
    }
    common = breadth(value.type()) > breadth(common) ? value.type() : common;
  }
  for (Value& value : values) {
    if (value.type() != common) {
      call.repair(fmt::format("converted an input from {} to {}, the type of another",
                              name_of(value.type()), name_of(common)));
      value = convert(value, common);
    }
  }
  return values;
}

Value power(Value x, double exponent) {
  if (exponent == 1) {
    return x;
  }
  if (exponent == 2) {
    return square(x);
  }
  if (exponent == 3) {
    return square(x) * x;
  }
  if (exponent == 0.5) {
    return square_root(x);
  }
  if (exponent == -1 || exponent == -0.5) {
    return unary(UnaryFunction::Reciprocal, exponent == -1 ? x : square_root(x));
  }
  return binary(BinaryFunction::Power, x, scalar_like(x, exponent));
}

Value norm(Value x, const Axes& axes, double p) {
  return power(sum(power(p == 2 ? x : absolute(x), p), axes), 1 / p);
}

}  // namespace ingot::compiler::importer
