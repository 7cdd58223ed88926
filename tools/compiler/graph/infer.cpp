#include "compiler/graph/infer.hpp"

#include <algorithm>

#include "compiler/graph/expressions.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {
namespace {

using Tensors = std::vector<Tensor>;

/// Any size or amount above this is beyond the limits, and sums and products of two cannot
/// overflow.
constexpr std::int64_t largest = limits::tensor_bytes;

void require_rank(Value x, std::size_t rank) {
  if (x.shape().size() != rank) {
    refuse("expected a tensor of rank {}, but got shape {}", rank, to_string(x.shape()));
  }
}

void require_axis(Value x, int axis) {
  if (axis < 0 || axis >= x.rank()) {
    refuse("axis {} is out of range for shape {}", axis, to_string(x.shape()));
  }
}

void require_shape(Value x, const Shape& shape, const char* role) {
  if (x.shape() != shape) {
    refuse("{} has shape {}, but must have {}", role, to_string(x.shape()), to_string(shape));
  }
}

void require_type(Value x, Type type) {
  if (x.type() == Type::Float64 && type == Type::Float32) {
    refuse("it cannot be computed in float64\n  try: --float32, if about 7 digits are enough");
  }
  if (x.type() != type) {
    refuse("expected {} values, but got {}", name_of(type), name_of(x.type()));
  }
}

void require_all(const Values& inputs, Type type) {
  for (const Value input : inputs) {
    require_type(input, type);
  }
}

void require_real(Value x) {
  if (x.type() != Type::Float64) {
    require_type(x, Type::Float32);
  }
}

void require_arithmetic(Value x) {
  if (detail::is_float(x.type())) {
    require_real(x);
  }
}

std::int64_t slide(const WindowAxis& axis, std::int64_t inputs, Value image) {
  if (std::min({axis.size, axis.stride, axis.dilation}) < 1 ||
      std::min(axis.before, axis.after) < 0 ||
      std::max({axis.size, axis.stride, axis.dilation, axis.before, axis.after, inputs}) >
          limits::window ||
      axis.extent() > limits::window) {
    refuse(
        "a window of size {}, stride {}, dilation {} and padding {}, {} over {} passes the limit "
        "of {}",
        axis.size, axis.stride, axis.dilation, axis.before, axis.after, inputs, limits::window);
  }
  if (inputs + axis.before + axis.after < axis.extent()) {
    refuse("a window of {} does not fit {} padded positions of the image {} (channels last)",
           axis.extent(), inputs + axis.before + axis.after, to_string(image.shape()));
  }
  return axis.outputs(inputs);
}

Shape indexed_shape(Value data, Value indices, int axis, bool elements) {
  require_axis(data, axis);
  if (detail::is_float(indices.type())) {
    refuse("indices must be integers, but are {}", name_of(indices.type()));
  }
  Shape shape = data.shape();
  if (elements) {
    require_rank(indices, shape.size());
    shape[axis] = indices.size(axis);
    require_shape(indices, shape, "the tensor of indices");
  } else {
    shape.insert(shape.erase(shape.begin() + axis), indices.shape().begin(), indices.shape().end());
  }
  if (data.count() == 0 && element_count(shape) != 0) {
    refuse("cannot index the empty shape {}", to_string(data.shape()));
  }
  return shape;
}

struct Inference {
  const Values& inputs;
  Value x = inputs.front();

  Tensors shaped(Shape shape) const { return {{x.type(), std::move(shape)}}; }

  Tensors operator()(const op::Reshape& reshape) const {
    if (element_count(reshape.shape) != x.count()) {
      refuse("cannot reshape {} to {}", to_string(x.shape()), to_string(reshape.shape));
    }
    return shaped(reshape.shape);
  }

  Tensors operator()(const op::Transpose& transpose) const {
    Axes sorted = transpose.perm;
    std::sort(sorted.begin(), sorted.end());
    if (sorted != identity_perm(x.rank())) {
      refuse("perm {} does not reorder the axes of shape {}",
             to_string(Shape(transpose.perm.begin(), transpose.perm.end())), to_string(x.shape()));
    }
    return shaped(permuted(x.shape(), transpose.perm));
  }

  Tensors operator()(const op::Slice& slice) const {
    require_rank(x, slice.shape.size());
    for (int axis = 0; axis < x.rank() && element_count(slice.shape) != 0; ++axis) {
      const std::int64_t count = slice.shape[axis];
      const std::int64_t step = count == 1 ? 1 : slice.steps[axis];
      const auto is_inside = [&](std::int64_t index) { return index >= 0 && index < x.size(axis); };
      if (count < 0 || count > largest || step > largest || step < -largest ||
          !is_inside(slice.starts[axis]) || !is_inside(slice.starts[axis] + (count - 1) * step)) {
        refuse("cannot take {} elements from position {} of axis {} of shape {}", count,
               slice.starts[axis], axis, to_string(x.shape()));
      }
    }
    return shaped(slice.shape);
  }

  Tensors operator()(const op::Concat& concat) const {
    require_axis(x, concat.axis);
    require_all(inputs, x.type());
    Shape shape = x.shape();
    std::int64_t total = 0;
    for (const Value part : inputs) {
      shape[concat.axis] = part.rank() == x.rank() ? part.size(concat.axis) : 0;
      if (part.shape() != shape) {
        refuse("cannot join shapes {} and {} along axis {}", to_string(x.shape()),
               to_string(part.shape()), concat.axis);
      }
      total += shape[concat.axis];
    }
    shape[concat.axis] = total;
    return shaped(shape);
  }

  Tensors operator()(const op::Pad& pad) const {
    require_rank(x, pad.before.size());
    require_rank(x, pad.after.size());
    require_all(inputs, x.type());
    if (inputs.at(1).count() != 1) {
      refuse("the value to pad with has shape {}, not one element", to_string(inputs[1].shape()));
    }
    Shape shape = x.shape();
    for (int axis = 0; axis < x.rank(); ++axis) {
      const auto [least, most] = std::minmax(pad.before[axis], pad.after[axis]);
      if (least < 0 || most > largest) {
        refuse("padding of {} and {} is out of range", to_string(pad.before), to_string(pad.after));
      }
      shape[axis] += least + most;
    }
    return shaped(shape);
  }

  Tensors operator()(const op::Expand& expand) const {
    if (broadcast_shapes(x.shape(), expand.shape) != expand.shape) {
      refuse("cannot expand {} to {}", to_string(x.shape()), to_string(expand.shape));
    }
    return shaped(expand.shape);
  }

  Tensors operator()(const op::Gather& gather) const {
    return shaped(indexed_shape(x, inputs.at(1), gather.axis, gather.elements));
  }

  Tensors operator()(const op::Scatter& scatter) const {
    require_type(inputs.at(2), x.type());
    require_shape(inputs[2], indexed_shape(x, inputs[1], scatter.axis, scatter.elements),
                  "the tensor of updates");
    if (scatter.combine) {
      require_arithmetic(x);
    }
    return shaped(x.shape());
  }

  Tensors operator()(const op::Convert& convert) const { return {{convert.type, x.shape()}}; }

  Tensors operator()(const op::Unary& unary) const {
    if (unary.function > UnaryFunction::Not) {
      require_real(x);
    } else if (unary.function == UnaryFunction::Not && detail::is_float(x.type())) {
      refuse("expected integers or bool, but got {}", name_of(x.type()));
    } else if (unary.function != UnaryFunction::Identity) {
      require_arithmetic(x);
    }
    return shaped(x.shape());
  }

  Tensors operator()(const op::Binary& binary) const {
    require_arithmetic(x);
    require_all(inputs, x.type());
    const bool compares = binary.function >= BinaryFunction::Equal;
    if (binary.function >= BinaryFunction::And && !compares && detail::is_float(x.type())) {
      refuse("expected integers or bool, but got {}", name_of(x.type()));
    }
    return {{compares ? Type::Bool : x.type(), broadcast_shapes(x.shape(), inputs.at(1).shape())}};
  }

  Tensors operator()(const op::Select& /*select*/) const {
    require_type(x, Type::Bool);
    require_type(inputs.at(2), inputs[1].type());
    return {{inputs[1].type(),
             broadcast_shapes(x.shape(), broadcast_shapes(inputs[1].shape(), inputs[2].shape()))}};
  }

  Tensors operator()(const op::Reduce& reduce) const {
    require_arithmetic(x);
    Shape shape = x.shape();
    for (int axis = reduce.first; axis < reduce.last; ++axis) {
      require_axis(x, axis);
      shape[axis] = 1;
    }
    return {{reduce.reduction >= Reduction::ArgMin ? Type::Int64 : x.type(), shape}};
  }

  Tensors operator()(const op::Cumulate& cumulate) const {
    require_arithmetic(x);
    require_axis(x, cumulate.axis);
    return shaped(x.shape());
  }

  Tensors operator()(const op::Softmax& /*softmax*/) const {
    require_real(x);
    require_axis(x, 0);
    return shaped(x.shape());
  }

  Tensors operator()(const op::Normalise& /*normalise*/) const {
    require_real(x);
    require_all(inputs, x.type());
    require_axis(x, 0);
    for (std::size_t index = 1; index < inputs.size(); ++index) {
      require_shape(inputs[index], {x.size(-1)}, index == 1 ? "the scale" : "the bias");
    }
    return shaped(x.shape());
  }

  Tensors operator()(const op::TopK& top) const {
    require_arithmetic(x);
    if (top.k < 0 || top.k > x.size(-1)) {
      refuse("cannot take the top {} of {} values", top.k, x.size(-1));
    }
    Shape shape = x.shape();
    shape.back() = top.k;
    return {{x.type(), shape}, {Type::Int64, shape}};
  }

  Tensors operator()(const op::Conv& conv) const {
    require_all({inputs.begin() + (x.type() == Type::UInt8 ? 1 : 0), inputs.end()}, Type::Float32);
    return {{Type::Float32, convolved_shape(conv)}};
  }

  Shape convolved_shape(const op::Conv& conv) const {
    const Value weights = inputs.at(1);
    require_rank(weights, 4);
    if (!weights.is_constant() || !inputs.at(2).is_constant() || weights.count() == 0) {
      refuse("a convolution's weights and bias must be constant and not empty");
    }
    if (conv.planar || !conv.window.is_pointwise()) {
      require_rank(x, 4);
    }
    require_axis(x, 0);
    Shape shape = conv.planar ? permuted(x.shape(), {0, 2, 3, 1}) : x.shape();
    const std::int64_t filters = weights.size(0);
    if (conv.groups < 1 || filters % conv.groups != 0) {
      refuse("{} filters do not divide into {} groups", filters, conv.groups);
    }
    if (weights.size(3) * conv.groups != shape.back()) {
      refuse("the input has {} channels, but the weights expect {}", shape.back(),
             weights.size(3) * conv.groups);
    }
    require_shape(weights, {filters, conv.window.y.size, conv.window.x.size, weights.size(3)},
                  "the filter (channels last)");
    require_shape(inputs[2], {filters}, "the bias");
    shape.back() = filters;
    if (shape.size() == 4) {
      shape = {shape[0], slide(conv.window.y, shape[1], x), slide(conv.window.x, shape[2], x),
               filters};
    }
    if (inputs.size() > 3) {
      require_shape(inputs[3], shape, "the residual");
    }
    return shape;
  }

  Tensors operator()(const op::Pool& pool) const {
    require_rank(x, 4);
    const bool is_quantised =
        x.type() == Type::Int8 || x.type() == Type::UInt8 || x.type() == Type::Int16;
    if (pool.pooling != Pooling::Maximum || !is_quantised) {
      require_real(x);
    }
    return shaped({x.size(0), slide(pool.window.y, x.size(1), x),
                   slide(pool.window.x, x.size(2), x), x.size(3)});
  }

  Tensors operator()(const op::Resize& resize) const {
    require_rank(x, 4);
    if (!resize.y.weights.empty()) {
      require_type(x, Type::Float32);
    }
    return resized(resize);
  }

  Tensors resized(const op::Resize& resize) const {
    return shaped({x.size(0), resize.y.outputs(), resize.x.outputs(), x.size(3)});
  }

  Tensors operator()(const op::Fft& fft) const {
    require_all(inputs, Type::Float32);
    const std::int64_t samples = x.size(-2);
    if (x.size(-1) < 1 || x.size(-1) > 2 || fft.bins > fft.size ||
        (fft.hop == 0 ? samples != fft.size : samples < fft.size)) {
      refuse("cannot take {} of {} frequencies of a signal of shape {}", fft.bins, fft.size,
             to_string(x.shape()));
    }
    if (inputs.size() > 1) {
      require_shape(inputs[1], {fft.size}, "the window");
    }
    Shape shape(x.shape().begin(), x.shape().end() - 2);
    if (fft.hop != 0) {
      shape.push_back((samples - fft.size) / fft.hop + 1);
    }
    shape.insert(shape.end(), {fft.bins, fft.power ? 1 : 2});
    return shaped(shape);
  }

  Tensors operator()(const op::TreeEnsemble& trees) const {
    require_real(x);
    require_rank(x, 2);
    const auto others = static_cast<std::int64_t>(trees.branches.size() / 3 + trees.terms.size());
    Tensors outputs = shaped({x.size(0), inputs.at(1).count() - others});
    if (inputs.size() > 2) {
      outputs.push_back({Type::Int64, {x.size(0), 1}});
    }
    return outputs;
  }

  Tensors operator()(const op::MatMul& /*product*/) const {
    require_arithmetic(x);
    require_type(inputs.at(1), x.type());
    return shaped(product_shape());
  }

  Shape product_shape() const {
    const Value y = inputs.at(1);
    if (x.rank() < 2 || y.rank() < 2 || x.size(-1) != y.size(-2)) {
      refuse("cannot multiply matrices of shapes {} and {}", to_string(x.shape()),
             to_string(y.shape()));
    }
    Shape shape = broadcast_shapes({x.shape().begin(), x.shape().end() - 2},
                                   {y.shape().begin(), y.shape().end() - 2});
    shape.insert(shape.end(), {x.size(-2), y.size(-1)});
    return shape;
  }

  Tensors operator()(const op::Recurrent& recurrent) const {
    require_all(inputs, Type::Float32);
    require_rank(x, 3);
    require_rank(inputs.at(1), 2);
    const bool is_lstm = recurrent.cell == Cell::Lstm;
    const std::int64_t size = inputs[1].size(0);
    const std::int64_t gates = size * (is_lstm ? 4 : (recurrent.cell == Cell::Rnn ? 1 : 3));
    const Shape state{x.size(1), size};
    require_shape(x, {x.size(0), x.size(1), gates}, "the projected input");
    require_shape(inputs[1], {size, gates}, "the recurrent weights' transpose");
    require_shape(inputs.at(2), state, "the initial state");
    Tensors outputs = shaped({x.size(0), x.size(1), size});
    if (is_lstm) {
      require_shape(inputs.at(3), state, "the initial cell state");
      outputs.push_back({Type::Float32, state});
    } else if (recurrent.cell == Cell::GruLinearBeforeReset) {
      require_shape(inputs.at(3), {size}, "the recurrent bias");
    }
    return outputs;
  }

  Tensors operator()(const op::Quantise& quantise) const {
    require_type(x, Type::Float32);
    return {{quantise.to.type, quantise.planar ? permuted(x.shape(), {0, 2, 3, 1}) : x.shape()}};
  }

  Tensors operator()(const op::Dequantise& dequantise) const {
    require_type(x, dequantise.from.type);
    return {{Type::Float32, x.shape()}};
  }

  Tensors operator()(const op::FlipSign& /*flip*/) const {
    return {{x.type() == Type::Int16 ? Type::UInt16 : Type::Int16, x.shape()}};
  }

  Tensors operator()(const op::Lookup& lookup) const { return {{lookup.type, x.shape()}}; }

  Tensors operator()(const op::Int8Conv& conv) const {
    return {{conv.output.factors.empty() ? Type::Int32 : conv.output.type,
             convolved_shape({conv.window, conv.groups})}};
  }

  Tensors operator()(const op::Int8Binary& /*binary*/) const { return (*this)(op::Binary{}); }
  Tensors operator()(const op::Int8Pool& mean) const { return (*this)(op::Pool{mean.pool.window}); }
  Tensors operator()(const op::Int8Resize& blend) const { return resized(blend.resize); }
  Tensors operator()(const op::Int8Softmax& /*softmax*/) const { return shaped(x.shape()); }

  Tensors elementwise(Type type) const {
    return {{type, broadcast_shapes(x.shape(), inputs.back().shape())}};
  }

  Tensors operator()(const op::Int16Binary& node) const { return elementwise(node.output.type); }
  Tensors operator()(const op::Int16Magnitude& node) const { return elementwise(node.output.type); }
  Tensors operator()(const op::Int16Rescale& node) const { return elementwise(node.output.type); }
  Tensors operator()(const op::Int16HardSwish& node) const { return elementwise(node.output.type); }
  Tensors operator()(const op::Int16Lookup& node) const { return elementwise(node.type); }
  Tensors operator()(const op::Int16Softmax& node) const { return {{node.output.type, x.shape()}}; }

  Tensors operator()(const op::Int16Pool& sum) const {
    return {{sum.output.type, (*this)(op::Pool{sum.pool.window}).front().shape}};
  }

  Tensors operator()(const op::Int16Resize& blend) const {
    return {{blend.output.type, resized(blend.resize).front().shape}};
  }

  Tensors operator()(const op::Int16Recurrent& layer) const {
    const Shape& state = inputs.at(2).shape();
    Tensors outputs{{layer.outputs[0].type, {x.size(0), state[0], state[1]}}};
    if (layer.how.cell == Cell::Lstm) {
      outputs.push_back({layer.outputs[1].type, state});
    }
    return outputs;
  }

  Tensors operator()(const op::Int16MatMul& product) const {
    return {{product.output.type, product_shape()}};
  }

  Tensors operator()(const op::Int16Normalise& normalise) const {
    return {{normalise.output.type, x.shape()}};
  }

  Shape with_size(int axis, std::int64_t size) const {
    require_axis(x, axis);
    Shape shape = x.shape();
    shape[axis] = size;
    return shape;
  }

  Tensors operator()(const op::Length& /*length*/) const { return {{Type::Int64}}; }

  Tensors operator()(const op::NonZero& found) const {
    return {{Type::Int64, {found.bound}}, {Type::Int64}};
  }

  Tensors operator()(const op::NonMaxSuppression& kept) const {
    require_all({x, inputs.at(1)}, Type::Float32);
    return {{Type::Int64, {kept.bound, 3}}, {Type::Int64}};
  }

  Tensors operator()(const op::CountedGather& /*gather*/) const { return (*this)(op::Gather{}); }

  Tensors operator()(const op::CountedScatter& scatter) const {
    return (*this)(op::Scatter{0, false, scatter.combine});
  }

  Tensors operator()(const op::CountedConcat& concat) const {
    return shaped(with_size(0, concat.bound));
  }

  Tensors operator()(const op::CountedReduce& reduce) const {
    require_type(x, detail::is_float(x.type()) ? Type::Float32 : x.type());
    return reduce.cumulative ? shaped(x.shape()) : (*this)(op::Reduce{reduce.reduction, 0, 1});
  }

  Tensors operator()(const op::CountedTopK& top) const {
    require_type(x, detail::is_float(x.type()) ? Type::Float32 : x.type());
    return {{Type::Int64, with_size(top.axis, top.bound)}};
  }

  Tensors operator()(const op::Compact& compact) const {
    Shape shape = x.shape();
    std::rotate(shape.begin(), shape.begin() + 1, shape.begin() + 1 + compact.axis);
    return shaped(shape);
  }

  Tensors operator()(const op::EachRow& each) const {
    const Values own(inputs.begin(), inputs.end() - 1);
    return std::visit([&](const auto& inner) { return infer(inner, own); }, each.op);
  }
};

}  // namespace

std::vector<Tensor> infer(const Op& op, const Values& inputs) {
  if (inputs.empty() || !std::all_of(inputs.begin(), inputs.end(),
                                     [](Value input) { return static_cast<bool>(input); })) {
    refuse("a required input is missing");
  }
  return std::visit(Inference{inputs}, op);
}

}  // namespace ingot::compiler
