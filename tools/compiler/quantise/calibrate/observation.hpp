#pragma once

// What the float graph's tensors hold on the samples.

#include <algorithm>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

/// It always holds zero.
struct Interval {
  double low = 0;
  double high = 0;

  double extent() const { return std::max(-low, high); }
  void add(const Interval& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

/// The finite values that one channel has taken.
struct Observation {
  Interval range;
  double count = 0;
  double nonzero = 0;
  double sum = 0;
  double sum_of_squares = 0;

  double mean() const { return count == 0 ? 0 : sum / count; }
  double mean_square() const { return count == 0 ? 0 : sum_of_squares / count; }
  double variance() const { return std::max(mean_square() - mean() * mean(), 0.0); }
  void add(double value) {
    range.add({value, value});
    count += 1;
    nonzero += static_cast<double>(value != 0);
    sum += value;
    sum_of_squares += value * value;
  }
  void add(const Observation& other);
  /// By a positive number.
  void multiply(double gain);
};

/// One for each place along a tensor's last axis.
using Channels = std::vector<Observation>;
/// For each tensor; empty for those that are not watched.
using Observations = std::vector<Channels>;

/// In rising order: the Float32 ports and activations, and the images of convolutions.
std::vector<TensorId> watched_tensors(const Graph& graph);

std::vector<float> floats_of(const Array& array);
void observe(const Array& values, Channels& channels);
Observation pooled(const Channels& channels);

}  // namespace ingot::compiler
