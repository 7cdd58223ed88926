#include "compiler/optimise/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/graph/expressions.hpp"

namespace ingot::compiler {

Producer sole_origin(Rewriter& rewriter, Value x) {
  const Producer source = rewriter.sole_producer(x);
  return source.as<op::Reshape>() != nullptr ? rewriter.sole_producer(source.input()) : source;
}

Value redo(const Producer& node, Op op, const Values& inputs) {
  Builder& builder = inputs.front().builder();
  builder.set_name(node.node().name);
  return builder.add(std::move(op), inputs);
}

std::optional<std::vector<float>> per_channel(Value constant, Value x, std::int64_t channels) {
  if (!constant.is_constant() || constant.type() != Type::Float32 || constant.rank() > x.rank()) {
    return std::nullopt;
  }
  if (constant.count() == 1) {
    return std::vector<float>(channels, constant.floats().front());
  }
  const Shape& shape = constant.shape();
  const auto first = std::find_if(shape.begin(), shape.end(), [](auto size) { return size != 1; });
  const bool is_last_axes = std::equal(first, shape.end(), x.shape().end() - (shape.end() - first));
  return is_last_axes && constant.count() == channels ? std::optional(constant.floats())
                                                      : std::nullopt;
}

Value absorb_padding(Rewriter& rewriter, Value image, float fill, Window& window) {
  Producer source = rewriter.producer(image);
  // A signal is padded before it becomes an image of one row.
  const bool is_row = source.as<op::Reshape>() != nullptr && image.rank() == 4 &&
                      source.input().shape() == Shape{image.size(0), image.size(2), image.size(3)};
  source = is_row ? rewriter.producer(source.input()) : source;
  const auto* margins = source.as<op::Pad>();
  if (margins == nullptr || image.rank() != 4 || !source.input(1).is_constant() ||
      source.input(1).floats().front() != fill ||
      margins->before.front() + margins->after.front() != 0 ||
      margins->before.back() + margins->after.back() != 0) {
    return {};
  }
  window.x.before += margins->before.end()[-2];
  window.x.after += margins->after.end()[-2];
  if (is_row) {
    return unsqueeze(source.input(), 1);
  }
  window.y.before += margins->before[1];
  window.y.after += margins->after[1];
  return source.input();
}

Value affine_argument(const Producer& node) {
  const auto* binary = node.as<op::Binary>();
  if (binary == nullptr || binary->function > BinaryFunction::Divide) {
    return {};
  }
  if (node.input(1).is_constant()) {
    return node.input(0);
  }
  return node.input(0).is_constant() && !node.is(BinaryFunction::Divide) ? node.input(1) : Value();
}

std::optional<Affine> as_affine(const Producer& node, std::int64_t channels) {
  const Value x = affine_argument(node);
  if (!x) {
    return std::nullopt;
  }
  const bool is_first = x.id() == node.input(0).id();
  const auto values = per_channel(node.input(is_first ? 1 : 0), x, channels);
  if (!values) {
    return std::nullopt;
  }
  Affine affine{x, std::vector<float>(channels, 1), std::vector<float>(channels, 0)};
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    const float value = (*values)[channel];
    float& scale = affine.scale[channel];
    if (node.is(BinaryFunction::Multiply) || node.is(BinaryFunction::Divide)) {
      scale = node.is(BinaryFunction::Divide) ? 1 / value : value;
    } else {
      const bool subtracts = node.is(BinaryFunction::Subtract);
      scale = subtracts && !is_first ? -1 : 1;
      affine.shift[channel] = subtracts && is_first ? -value : value;
    }
    if (!std::isfinite(value) || !std::isfinite(scale)) {
      return std::nullopt;
    }
  }
  return affine;
}

}  // namespace ingot::compiler
