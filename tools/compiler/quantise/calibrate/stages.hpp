#pragma once

// The stages of calibration, in their order.

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "compiler/graph/graph.hpp"
#include "compiler/options.hpp"
#include "compiler/quantise/report.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {

/// Weights are symmetric, so that no kernel meets -128 x -128.
inline constexpr double weight_steps = 127;

/// The finite values that one channel has taken. Its range always holds zero.
struct Observation {
  double low = 0;
  double high = 0;
  double count = 0;
  double sum = 0;
  double sum_of_squares = 0;

  double mean() const { return count == 0 ? 0 : sum / count; }
  double mean_square() const { return count == 0 ? 0 : sum_of_squares / count; }
  double variance() const { return std::max(mean_square() - mean() * mean(), 0.0); }
  void add(const Observation& other);
  /// By a positive number.
  void multiply(double gain);
};

/// For each tensor, and each place along its last axis.
using Observations = std::vector<std::vector<Observation>>;

void observe(const Array& values, std::vector<Observation>& channels);
Observation pooled(const std::vector<Observation>& channels);
/// Spreads the 256 bytes over the range.
Quantisation quantisation_of(const Observation& range);

struct Energies {
  double signal = 0;
  double error = 0;

  double decibels() const { return error == 0 ? INFINITY : 10 * std::log10(signal / error); }
};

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

/// The nodes that read each tensor, by index. An output port reads as the index past the last.
std::vector<std::vector<std::size_t>> find_readers(const Graph& graph);

/// Takes out of each convolution what its integer form cannot do: reading planes, adding a
/// residual, and any activation but a clamp.
void split_convolutions(Graph& graph, const std::vector<std::string>& kept);

/// For each reader, whether it is to run on bytes. Convolutions do, and what lies between them if
/// it can. What follows the last one stays in float, unless the ports are int8.
std::vector<bool> choose_integer_nodes(Graph& graph, const std::vector<std::string>& kept,
                                       bool has_int8_ports);

/// A tensor has one scale. Between convolutions, its narrow channels are stretched to use more of
/// that, and their readers' weights shrink to match.
void equalise_channels(Graph& graph, const std::vector<bool>& is_integer, Observations& seen);

/// Rounds the constants of the integer nodes, and puts Quantise and Dequantise around them. Returns
/// an estimate of what each layer's own rounding costs.
std::vector<Fidelity> insert_rounding(Graph& graph, const std::vector<bool>& is_integer,
                                      const Observations& seen);

}  // namespace ingot::compiler
