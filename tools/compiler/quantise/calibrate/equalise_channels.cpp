#include <algorithm>

#include "compiler/graph/builder.hpp"
#include "compiler/quantise/calibrate/stages.hpp"

namespace ingot::compiler {
namespace {

/// A channel's own extremes rest on fewer values than its tensor's, so it is left room to pass
/// them.
constexpr double headroom = 2;
constexpr double largest_gain = 32;

/// Whether scaling a filter by a positive number scales its output likewise.
bool is_homogeneous(const Activation& activation) {
  return activation.kind == ActivationKind::None ||
         (activation.kind == ActivationKind::Clamp && activation.min == 0 &&
          activation.max == INFINITY);
}

/// The most by which each channel can be stretched within the tensor's range.
std::vector<double> room_of(const std::vector<Observation>& channels) {
  const Observation all = pooled(channels);
  std::vector<double> gains;
  for (const Observation& channel : channels) {
    const double used = std::max(all.high == 0 ? 0 : channel.high / all.high,
                                 all.low == 0 ? 0 : channel.low / all.low);
    gains.push_back(used == 0 ? 1 : std::clamp(1 / (used * headroom), 1.0, largest_gain));
  }
  return gains;
}

template <class Change>
void change_weights(Builder& builder, Node& conv, Change change) {
  const Value old = builder.value(conv.inputs[1]);
  std::vector<float> weights = old.floats();
  for_each_weight(builder.graph(), conv, weights, change);
  conv.inputs[1] = builder.constant(old.shape(), weights).id();
}

void stretch(Builder& builder, Node& conv, const std::vector<double>& gains,
             std::vector<Observation>& channels) {
  change_weights(builder, conv, [&](float& weight, std::int64_t filter, std::int64_t) {
    weight = static_cast<float>(weight * gains[filter]);
  });
  const Value old_bias = builder.value(conv.inputs[2]);
  std::vector<float> bias = old_bias.floats();
  for (std::size_t filter = 0; filter < bias.size(); ++filter) {
    const double gain = gains[filter];
    const Observation& was = channels[filter];
    bias[filter] = static_cast<float>(bias[filter] * gain);
    channels[filter] = {was.low * gain, was.high * gain, was.count, was.sum * gain,
                        was.sum_of_squares * gain * gain};
  }
  conv.inputs[2] = builder.constant(old_bias.shape(), bias).id();
}

}  // namespace

void equalise_channels(Graph& graph, const std::vector<bool>& is_integer, Observations& seen) {
  Builder builder(graph);
  const auto readers = find_readers(graph);
  const auto is_integer_conv = [&](std::size_t index) {
    return is_integer[index] && graph.nodes[index].as<op::Conv>() != nullptr;
  };
  // A filter that reads several channels would lose in its weights what they gain.
  const auto reads_channels_apart = [&](std::size_t index) {
    return is_integer_conv(index) && graph[graph.nodes[index].inputs[1]].shape[3] == 1;
  };
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    Node& node = graph.nodes[index];
    const std::vector<std::size_t>& next = readers[node.outputs[0]];
    if (!is_integer_conv(index) || !is_homogeneous(node.as<op::Conv>()->activation) ||
        !std::all_of(next.begin(), next.end(), reads_channels_apart)) {
      continue;
    }
    std::vector<Observation>& channels = seen[node.outputs[0]];
    const std::vector<double> gains = room_of(channels);
    stretch(builder, node, gains, channels);
    for (const std::size_t reader : next) {
      change_weights(builder, graph.nodes[reader],
                     [&](float& weight, std::int64_t, std::int64_t channel) {
                       weight = static_cast<float>(weight / gains[channel]);
                     });
    }
  }
}

}  // namespace ingot::compiler
