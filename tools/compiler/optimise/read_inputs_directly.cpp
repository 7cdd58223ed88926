#include <algorithm>
#include <cmath>

#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/optimise/patterns.hpp"
#include "ingot/detail/catalogue/float_methods.hpp"

namespace ingot::compiler {
namespace {

constexpr std::int64_t most_colours = 4;

/// Channel c of an image is x[sources[c]] * scale[c] + shift[c].
struct Decoding : Affine {
  Shape sources;
};

bool reverses_channels(const Producer& node) {
  const auto* part = node.as<op::Slice>();
  return part != nullptr && part->shape == node.input().shape() &&
         part->steps == Shape{1, 1, 1, -1};
}

bool converts(const Producer& node) {
  return node.as<op::Convert>() != nullptr && !node.as<op::Convert>()->keeps_bits;
}

/// Follows an image back, through arithmetic on its channels, to the bytes that it was made from.
std::optional<Decoding> find_decoding(Rewriter& rewriter, Value image) {
  const std::int64_t channels = image.size(3);
  Decoding found{{image, std::vector<float>(channels, 1), std::vector<float>(channels, 0)}};
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    found.sources.push_back(channel);
  }
  while (found.x.type() == Type::Float32) {
    const Producer source = rewriter.producer(found.x);
    const std::optional<Affine> affine = as_affine(source, channels);
    if (!affine && !reverses_channels(source) && !converts(source)) {
      return std::nullopt;
    }
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      std::int64_t& from = found.sources[channel];
      if (affine) {
        found.shift[channel] += found.scale[channel] * affine->shift[from];
        found.scale[channel] *= affine->scale[from];
      }
      from = reverses_channels(source) ? channels - 1 - from : from;
    }
    found.x = affine ? affine->x : source.input();
  }
  const bool has_inverse = std::all_of(found.scale.begin(), found.scale.end(),
                                       [](float scale) { return std::isnormal(scale); });
  return found.x.type() == Type::UInt8 && has_inverse ? std::optional(found) : std::nullopt;
}

/// The padding must read as the byte that decodes to zero.
Value read_bytes(op::Conv conv, Values inputs, const Decoding& decoding) {
  const std::size_t channels = decoding.sources.size();
  const std::vector<float> weights = inputs[1].floats();
  std::vector<float> scaled(weights.size());
  std::vector<float> bias = inputs[2].floats();
  const std::size_t depth = weights.size() / bias.size();
  for (std::size_t filter = 0; filter < bias.size(); ++filter) {
    double sum = bias[filter];
    for (std::size_t index = filter * depth; index < (filter + 1) * depth; ++index) {
      const std::size_t channel = index % channels;
      scaled[index - channel + decoding.sources[channel]] =
          weights[index] * decoding.scale[channel];
      sum += double{weights[index]} * decoding.shift[channel];
    }
    bias[filter] = static_cast<float>(sum);
  }
  conv.border.resize(channels);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    conv.border[decoding.sources[channel]] = -decoding.shift[channel] / decoding.scale[channel];
  }
  Builder& builder = decoding.x.builder();
  inputs[0] = decoding.x;
  inputs[1] = builder.constant(inputs[1].shape(), scaled);
  inputs[2] = builder.constant(inputs[2].shape(), bias);
  return builder.add(conv, inputs);
}

Value read_directly(Rewriter& rewriter, const Producer& node) {
  const auto* found = node.as<op::Conv>();
  const Value image = node.input();
  if (found == nullptr || found->planar || found->groups != 1 || image.type() != Type::Float32 ||
      image.rank() != 4 || image.size(0) != 1 || image.size(3) > most_colours) {
    return {};
  }
  op::Conv conv = *found;
  Values inputs = node.inputs();
  const Producer source = rewriter.producer(image);
  if (const auto* transposition = source.as<op::Transpose>()) {
    conv.planar = true;
    inputs[0] = source.input();
    return transposition->perm == Axes{0, 2, 3, 1} ? rewriter.builder().add(conv, inputs) : Value();
  }
  const std::optional<Decoding> decoding = find_decoding(rewriter, image);
  const bool is_dilated = conv.window.y.dilation != 1 || conv.window.x.dilation != 1;
  const bool can_widen = !is_dilated && conv.window.y.size <= std::int64_t{catalogue::max_segments};
  return decoding && can_widen ? read_bytes(conv, inputs, *decoding) : Value();
}

}  // namespace

void read_inputs_directly(Graph& graph) {
  Rewriter::apply(graph, read_directly);
}

}  // namespace ingot::compiler
