#pragma once

#include <cstdint>
#include <vector>

#include "compiler/graph/builder.hpp"
#include "compiler/quantise/calibrate/covariance.hpp"
#include "compiler/quantise/calibrate/observation.hpp"

namespace ingot::compiler {

/// Weights are symmetric, so that no kernel meets -128 x -128.
inline constexpr double weight_steps = 127;

/// Calls `visit(weight, filter, channel)`, with the channel of the image that the weight meets.
template <class Weights, class Visit>
void for_each_weight(const Graph& graph, const Node& conv, Weights& weights, Visit visit) {
  const Shape& shape = graph[conv.inputs[1]].shape;
  const std::int64_t depth = element_count(shape, 1, 4);
  const std::int64_t group_filters = shape[0] / conv.as<op::Conv>()->groups;
  for (std::int64_t filter = 0; filter < shape[0]; ++filter) {
    for (std::int64_t index = 0; index < depth; ++index) {
      visit(weights[filter * depth + index], filter,
            filter / group_filters * shape[3] + index % shape[3]);
    }
  }
}

struct RoundedWeights {
  /// The node's inputs, with its weights and bias replaced.
  std::vector<TensorId> inputs;
  /// What that adds to a result, on average.
  double variance = 0;
};

/// Rounds the weights of one convolution or recurrent layer, by what they meet on the samples. Each
/// filter has its own step, and the mean of its error is taken out of its bias.
class WeightRounder {
 public:
  WeightRounder(const Graph& graph, const Node& node, const Observations& seen);

  /// What the weights multiply: a convolution's image, or a recurrent layer's hidden states.
  TensorId watched() const { return watched_; }
  void observe(const Array& values);
  RoundedWeights round(Builder& builder);

 private:
  /// Where a convolution's window lies.
  struct Position {
    std::int64_t item;
    std::int64_t y;
    std::int64_t x;
  };

  void observe_patch(const std::vector<float>& image, Position position, std::int64_t group);
  /// Takes [filter][depth], and returns the mean error of each filter's result.
  std::vector<double> round_filters(std::vector<float>& filters, double& variance);

  Node node_;
  TensorId watched_;
  /// A recurrent layer is a pointwise convolution here.
  op::Conv conv_;
  /// [batch, height, width, channels].
  Shape image_;
  std::int64_t depth_;
  /// What is taken off each channel before its products are summed.
  std::vector<float> centres_;
  /// For each group, the parts of its depth.
  std::vector<std::vector<Covariance>> parts_;
  /// For each group, the sum of its patches.
  std::vector<double> sums_;
  std::int64_t patches_ = 0;
  std::vector<float> patch_;
};

}  // namespace ingot::compiler
