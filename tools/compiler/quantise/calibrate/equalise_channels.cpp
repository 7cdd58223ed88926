#include <algorithm>
#include <cmath>

#include "compiler/graph/builder.hpp"
#include "compiler/quantise/calibrate/stages.hpp"
#include "compiler/quantise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// A channel's own extremes rest on fewer values than its tensor's, so it is left room to pass
/// them.
constexpr double headroom = 2;
constexpr double largest_gain = 32;

bool is_relu(float min, float max) {
  return min == 0 && max == INFINITY;
}

/// Whether scaling a filter by a positive number scales its output likewise.
bool is_homogeneous(const Activation& activation) {
  return activation.kind == ActivationKind::None ||
         (activation.kind == ActivationKind::Clamp && is_relu(activation.min, activation.max));
}

/// The same for a channel of a node's first input.
bool is_homogeneous(const Producer& node) {
  return node.is(UnaryFunction::LeakyRelu) || node.as<op::Pool>() != nullptr ||
         node.as<op::Resize>() != nullptr ||
         (node.is(UnaryFunction::Clamp) &&
          is_relu(node.as<op::Unary>()->alpha, node.as<op::Unary>()->beta)) ||
         (node.is(BinaryFunction::PRelu) && node.input(1).is_constant() &&
          node.input().shape() == node.output().shape());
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

/// The tensors that scale with a convolution's filters, and the convolutions in which they end.
struct Reach {
  std::vector<TensorId> tensors;
  std::vector<Node*> ends;
};

class Equaliser {
 public:
  Equaliser(Graph& graph, const std::vector<bool>& is_integer, Observations& seen)
      : graph_(graph),
        builder_(graph),
        is_integer_(is_integer),
        seen_(seen),
        readers_(find_readers(graph)) {}

  void equalise(Node& conv) {
    Reach reach;
    if (is_homogeneous(conv.as<op::Conv>()->activation) && follow(conv.outputs[0], reach)) {
      stretch(conv, reach, best_gains(reach));
    }
  }

 private:
  /// False if anything else reads the tensor.
  bool follow(TensorId first, Reach& reach) {
    reach.tensors = {first};
    for (std::size_t next = 0; next < reach.tensors.size(); ++next) {
      for (const std::size_t index : readers_[reach.tensors[next]]) {
        if (!is_integer_[index]) {
          return false;
        }
        Node& node = graph_.nodes[index];
        if (node.as<op::Conv>() != nullptr) {
          reach.ends.push_back(&node);
        } else if (is_homogeneous(Producer(builder_, node))) {
          reach.tensors.push_back(node.outputs[0]);
        } else {
          return false;
        }
      }
    }
    return true;
  }

  /// A filter that reads several channels loses in its weights some of what they gain, so lower
  /// powers of the room may be better. Roots are exactly rounded, and the same on every host.
  std::vector<double> best_gains(const Reach& reach) {
    const std::vector<double> room = room_of(seen_[reach.tensors.front()]);
    std::vector<double> best;
    double least_noise = INFINITY;
    std::vector<double> gains(room.size(), 1);
    for (int quarters = 0; quarters <= 4; ++quarters) {
      double noise = 0;
      for (const Node* end : reach.ends) {
        noise += noise_in(*end, gains);
      }
      if (best.empty() || noise < least_noise) {
        least_noise = noise;
        best = gains;
      }
      for (std::size_t channel = 0; channel < gains.size(); ++channel) {
        gains[channel] *= std::sqrt(std::sqrt(room[channel]));
      }
    }
    return best;
  }

  /// What rounding its image and its weights would add to each filter, over that filter's signal.
  double noise_in(const Node& conv, const std::vector<double>& gains) {
    struct Filter {
      double signal = 0;
      double from_image = 0;
      double largest_weight = 0;
      double image_variance = 0;
    };
    const std::vector<Observation>& channels = seen_[conv.inputs[0]];
    const double step = quantisation_of(pooled(channels)).scale;
    const double rounding = step * step / 12;
    std::vector<Filter> filters(graph_[conv.inputs[1]].shape[0]);
    const Span<const float> weights = view_as<float>(*graph_[conv.inputs[1]].data);
    for_each_weight(
        graph_, conv, weights, [&](double weight, std::int64_t index, std::int64_t channel) {
          const double gain = gains[channel];
          const double variance = channels[channel].variance();
          Filter& filter = filters[index];
          filter.signal += weight * weight * (variance + rounding);
          filter.from_image += weight * weight / (gain * gain) * rounding;
          filter.largest_weight = std::max(filter.largest_weight, std::abs(weight) / gain);
          filter.image_variance += variance * gain * gain;
        });
    double noise = 0;
    for (const Filter& filter : filters) {
      const double weight_step = filter.largest_weight / weight_steps;
      const double from_weights = weight_step * weight_step / 12 * filter.image_variance;
      noise += filter.signal == 0 ? 0 : (filter.from_image + from_weights) / filter.signal;
    }
    return noise;
  }

  template <class Change>
  void change_weights(Node& conv, Change change) {
    const Value old = builder_.value(conv.inputs[1]);
    std::vector<float> weights = old.floats();
    for_each_weight(graph_, conv, weights, change);
    conv.inputs[1] = builder_.constant(old.shape(), weights).id();
  }

  void stretch(Node& conv, const Reach& reach, const std::vector<double>& gains) {
    change_weights(conv, [&](float& weight, std::int64_t filter, std::int64_t) {
      weight = static_cast<float>(weight * gains[filter]);
    });
    const Value old_bias = builder_.value(conv.inputs[2]);
    std::vector<float> bias = old_bias.floats();
    for (std::size_t filter = 0; filter < bias.size(); ++filter) {
      bias[filter] = static_cast<float>(bias[filter] * gains[filter]);
      for (const TensorId id : reach.tensors) {
        seen_[id][filter].multiply(gains[filter]);
      }
    }
    conv.inputs[2] = builder_.constant(old_bias.shape(), bias).id();
    for (Node* end : reach.ends) {
      change_weights(*end, [&](float& weight, std::int64_t, std::int64_t channel) {
        weight = static_cast<float>(weight / gains[channel]);
      });
    }
  }

  Graph& graph_;
  Builder builder_;
  const std::vector<bool>& is_integer_;
  Observations& seen_;
  std::vector<std::vector<std::size_t>> readers_;
};

}  // namespace

void equalise_channels(Graph& graph, const std::vector<bool>& is_integer, Observations& seen) {
  Equaliser equaliser(graph, is_integer, seen);
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    if (is_integer[index] && graph.nodes[index].as<op::Conv>() != nullptr) {
      equaliser.equalise(graph.nodes[index]);
    }
  }
}

}  // namespace ingot::compiler
