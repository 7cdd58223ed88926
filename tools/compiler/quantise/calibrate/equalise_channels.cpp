#include "compiler/quantise/calibrate/equalise_channels.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "compiler/graph/expressions.hpp"
#include "compiler/quantise/calibrate/channel_classes.hpp"
#include "compiler/quantise/calibrate/ranges.hpp"
#include "compiler/quantise/calibrate/round_weights.hpp"

namespace ingot::compiler {
namespace {

constexpr double largest_gain = 4096;
/// The step for hard-swish holds the inverse of each gain in 16 bits.
constexpr double largest_gain_through_hard_swish = 64;

/// The most by which each channel can be stretched within the tensor's range. Its own extremes rest
/// on fewer values than the tensor's, so it is left room to pass them; and one that was seldom
/// active may yet be as wide as most. A range's short side, such as hard-swish leaves, may grow to
/// `least_side` of its long one.
std::vector<double> room_of(const Channels& channels, double least_side) {
  constexpr double headroom = 2;
  Interval all = pooled(channels).range;
  all.add({-all.extent() * least_side, all.extent() * least_side});
  std::vector<double> shares;
  for (const Observation& channel : channels) {
    shares.push_back(std::max(all.high == 0 ? 0 : channel.range.high / all.high,
                              all.low == 0 ? 0 : channel.range.low / all.low));
  }
  std::vector<double> sorted = shares;
  std::sort(sorted.begin(), sorted.end());
  const double usual = sorted[(sorted.size() - 1) / 2];
  std::vector<double> gains;
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    const double used = shares[channel] + usual * 4 / (channels[channel].nonzero + 1);
    gains.push_back(shares[channel] == 0 ? 1 : std::max(1 / (used * headroom), 1.0));
  }
  return gains;
}

class Equaliser {
 public:
  Equaliser(Graph& graph, const Roles& roles, Observations& seen)
      : graph_(graph),
        builder_(graph),
        roles_(roles),
        seen_(seen),
        links_(graph),
        classes_(builder_, roles, seen) {}

  void equalise() {
    choose_gains();
    std::deque<Node> nodes = std::exchange(graph_.nodes, {});
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      if (roles_.is_integer[index]) {
        add_stretched(std::move(nodes[index]));
      } else {
        graph_.nodes.push_back(std::move(nodes[index]));
      }
    }
    seen_.resize(graph_.tensors.size());
    for (TensorId id = 0; id < links_.makers.size(); ++id) {
      const auto copy = stretched_floats_.find(id);
      Channels& channels =
          copy == stretched_floats_.end() ? seen_[id] : seen_[copy->second] = seen_[id];
      const std::vector<double> gains = gains_of(id, gains_);
      for (std::size_t channel = 0; channel < gains.size(); ++channel) {
        channels[channel].multiply(gains[channel]);
      }
    }
    remove_dead_nodes(graph_);
  }

 private:
  struct Group {
    /// For each of the candidate gains.
    std::vector<double> noises;
    /// Stretching it takes a further step, or a slower one.
    bool is_dear = false;

    std::size_t best_candidate() const {
      const auto best = std::min_element(noises.begin(), noises.end());
      return *best * (is_dear ? 2 : 1) < noises[0] ? best - noises.begin() : 0;
    }
  };

  bool is_made_in_float(TensorId id) const {
    return !links_.makers[id] || !roles_.is_integer[*links_.makers[id]];
  }

  bool is_made_by_hard_swish(TensorId id) {
    return !is_made_in_float(id) &&
           Producer(builder_, graph_.nodes[*links_.makers[id]]).is(UnaryFunction::HardSwish);
  }

  std::vector<double> room_of_classes(double least_side) {
    std::vector<double> rooms(classes_.count(), largest_gain);
    for (TensorId id = 0; id < seen_.size(); ++id) {
      if (seen_[id].empty()) {
        continue;
      }
      const double most = is_made_by_hard_swish(id) ? largest_gain_through_hard_swish : INFINITY;
      const std::vector<double> own = room_of(seen_[id], least_side);
      for (std::size_t channel = 0; channel < own.size(); ++channel) {
        const std::size_t place = classes_.class_of(id, channel);
        rooms[place] = classes_.is_fixed(place) ? 1 : std::min({rooms[place], own[channel], most});
      }
    }
    return rooms;
  }

  /// The first stretches nothing. A filter that reads several channels loses in its weights some of
  /// what they gain, so lower powers of the room may be better. Roots are exactly rounded, and the
  /// same on every host.
  std::vector<std::vector<double>> candidate_gains() {
    std::vector<std::vector<double>> candidates{std::vector<double>(classes_.count(), 1)};
    for (const double least_side : {0.0, 0.25, 1.0}) {
      const std::vector<double> rooms = room_of_classes(least_side);
      std::vector<double> gains = candidates.front();
      for (int quarters = 1; quarters <= 4; ++quarters) {
        for (std::size_t place = 0; place < gains.size(); ++place) {
          gains[place] *= std::sqrt(std::sqrt(rooms[place]));
        }
        candidates.push_back(gains);
      }
    }
    return candidates;
  }

  void choose_gains() {
    const std::vector<std::vector<double>> tried = candidate_gains();
    std::vector<Group> groups(seen_.size(), {std::vector<double>(tried.size())});
    for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
      const Node& node = graph_.nodes[index];
      if (roles_.is_integer[index] && node.as<op::Conv>() != nullptr) {
        Group& group = groups[classes_.group_of(node.inputs[0])];
        for (std::size_t candidate = 0; candidate < tried.size(); ++candidate) {
          group.noises[candidate] += noise_in(node, tried[candidate]);
        }
      }
    }
    for (TensorId id = 0; id < seen_.size(); ++id) {
      groups[classes_.group_of(id)].is_dear |= is_made_in_float(id) || is_made_by_hard_swish(id);
    }
    gains_ = tried[0];
    for (TensorId id = 0; id < seen_.size(); ++id) {
      const std::vector<double>& best = tried[groups[classes_.group_of(id)].best_candidate()];
      for (std::size_t channel = 0; channel < seen_[id].size(); ++channel) {
        gains_[classes_.class_of(id, channel)] = best[classes_.class_of(id, channel)];
      }
    }
  }

  std::vector<double> gains_of(TensorId id, const std::vector<double>& class_gains) {
    std::vector<double> gains(seen_[id].size());
    for (std::size_t channel = 0; channel < gains.size(); ++channel) {
      gains[channel] = class_gains[classes_.class_of(id, channel)];
    }
    return gains;
  }

  bool is_stretched(TensorId id) {
    const std::vector<double> gains = gains_of(id, gains_);
    return std::any_of(gains.begin(), gains.end(), [](double gain) { return gain != 1; });
  }

  /// What rounding its image and its weights would add to each filter, over that filter's signal.
  double noise_in(const Node& conv, const std::vector<double>& class_gains) {
    struct Filter {
      double signal = 0;
      double from_image = 0;
      double largest_weight = 0;
      double image_variance = 0;
    };
    const Channels& channels = seen_[conv.inputs[0]];
    const std::vector<double> gains = gains_of(conv.inputs[0], class_gains);
    const double plain_step = quantisation_of(pooled(channels).range).scale;
    const double least_variance = plain_step * plain_step / 1e4;
    Interval range;
    for (std::size_t channel = 0; channel < gains.size(); ++channel) {
      const Interval& own = channels[channel].range;
      range.add({own.low * gains[channel], own.high * gains[channel]});
    }
    const double step = quantisation_of(range).scale;
    const double rounding = step * step / 12;
    std::vector<Filter> filters(graph_[conv.inputs[1]].shape[0]);
    const Span<const float> weights = view_as<float>(*graph_[conv.inputs[1]].data);
    for_each_weight(
        graph_, conv, weights, [&](double weight, std::int64_t index, std::int64_t channel) {
          const double gain = gains[channel];
          const double variance = channels[channel].variance();
          Filter& filter = filters[index];
          filter.signal += weight * weight * (variance + least_variance);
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

  void stretch_filters(Node& conv) {
    const std::vector<double> before = gains_of(conv.inputs[0], gains_);
    const std::vector<double> after = gains_of(conv.outputs[0], gains_);
    std::vector<float> weights = builder_.value(conv.inputs[1]).floats();
    for_each_weight(graph_, conv, weights,
                    [&](float& weight, std::int64_t filter, std::int64_t channel) {
                      weight = static_cast<float>(weight * after[filter] / before[channel]);
                    });
    std::vector<float> bias = builder_.value(conv.inputs[2]).floats();
    for (std::size_t filter = 0; filter < bias.size(); ++filter) {
      bias[filter] = static_cast<float>(bias[filter] * after[filter]);
    }
    conv.inputs[1] = builder_.constant(graph_[conv.inputs[1]].shape, weights).id();
    conv.inputs[2] = builder_.constant(graph_[conv.inputs[2]].shape, bias).id();
  }

  /// Multiplies a tensor by its gains, or by their inverses.
  Value scaled(Value x, TensorId original, bool inverts) {
    std::vector<float> factors;
    for (const double gain : gains_of(original, gains_)) {
      factors.push_back(static_cast<float>(inverts ? 1 / gain : gain));
    }
    return x * builder_.constant({x.size(-1)}, factors);
  }

  void add_stretched(Node node) {
    builder_.set_name(node.name);
    const std::vector<TensorId> originals = node.inputs;
    if (node.as<op::Conv>() != nullptr) {
      stretch_filters(node);
    }
    for (std::size_t index = 0; index < originals.size(); ++index) {
      if (const TensorId id = originals[index]; is_made_in_float(id) && is_stretched(id)) {
        if (stretched_floats_.count(id) == 0) {
          stretched_floats_[id] = scaled(builder_.value(id), id, false).id();
        }
        node.inputs[index] = stretched_floats_[id];
      }
    }
    if (Producer(builder_, node).is(UnaryFunction::HardSwish) && is_stretched(originals[0])) {
      // The gate is that of the values as they were.
      const Value unstretched = scaled(builder_.value(node.inputs[0]), originals[0], true);
      node.inputs.push_back(unary(UnaryFunction::HardSigmoid, unstretched, 1.0F / 6, 0.5F).id());
      node.op = op::Binary{BinaryFunction::Multiply};
    }
    graph_.nodes.push_back(std::move(node));
  }

  Graph& graph_;
  Builder builder_;
  const Roles& roles_;
  Observations& seen_;
  Links links_;
  ChannelClasses classes_;
  /// For each class.
  std::vector<double> gains_;
  std::map<TensorId, TensorId> stretched_floats_;
};

}  // namespace

void equalise_channels(Graph& graph, const Roles& roles, Observations& seen) {
  Equaliser(graph, roles, seen).equalise();
}

}  // namespace ingot::compiler
