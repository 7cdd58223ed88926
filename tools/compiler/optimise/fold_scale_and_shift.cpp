#include <algorithm>

#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/optimise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// `weights` has one row for each channel of the result.
void fold(const Affine& affine, Value& weights, Value& bias) {
  Builder& builder = weights.builder();
  const std::size_t channels = affine.scale.size();
  std::vector<float> shifted = bias.floats();
  for (std::size_t channel = 0; channel < channels; ++channel) {
    shifted[channel] = shifted[channel] * affine.scale[channel] + affine.shift[channel];
  }
  bias = builder.constant(bias.shape(), shifted);
  if (std::all_of(affine.scale.begin(), affine.scale.end(), [](float x) { return x == 1; })) {
    return;
  }
  std::vector<float> scaled = weights.floats();
  const std::size_t row = scaled.size() / channels;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    for (std::size_t index = channel * row; index < (channel + 1) * row; ++index) {
      scaled[index] *= affine.scale[channel];
    }
  }
  weights = builder.constant(weights.shape(), scaled);
}

bool ends_in_weights(const Producer& source) {
  if (const auto* conv = source.as<op::Conv>()) {
    return conv->activation.kind == ActivationKind::None && source.inputs().size() == 3;
  }
  if (source.as<op::Normalise>() == nullptr) {
    return false;
  }
  const Values inputs = source.inputs();
  return std::all_of(inputs.begin() + 1, inputs.end(), [](Value x) { return x.is_constant(); });
}

Value fold_backwards(Rewriter& rewriter, const Producer& node) {
  const Value x = affine_argument(node);
  const Producer source = x ? sole_origin(rewriter, x) : Producer();
  if (!ends_in_weights(source)) {
    return {};
  }
  const std::int64_t channels = source.output().size(-1);
  const std::optional<Affine> affine = as_affine(node, channels);
  if (!affine) {
    return {};
  }
  Values inputs = source.inputs();
  while (inputs.size() < 3) {
    inputs.push_back(
        filled(rewriter.builder(), Type::Float32, {channels}, inputs.size() == 1 ? 1 : 0));
  }
  fold(*affine, inputs[1], inputs[2]);
  return reshape(redo(source, source.node().op, inputs), x.shape());
}

}  // namespace

void fold_scale_and_shift(Graph& graph) {
  Rewriter::apply(graph, fold_backwards);
}

}  // namespace ingot::compiler
