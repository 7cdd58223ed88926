#pragma once

// How values flow along the last axis of a graph's tensors, and which channels do not vary.

#include <cstdint>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

/// Whether the node is a float or int8 convolution in which each filter reads every channel.
bool mixes_channels(const Node& node);

/// The inputs, other than filters, whose channel c goes to channel c of the output and to no other.
/// Empty for a node that does anything else with channels, besides what `mixes_channels` does.
std::vector<std::size_t> channelwise_inputs(const Graph& graph, const Node& node);

struct Channel {
  /// The order of magnitude by which it can stray from `value`: 1 unless known to be far from that.
  /// For integers, 0 or 1.
  double swing = 1;
  double value = 0;
};

using Channels = std::vector<Channel>;

/// For each tensor. It is empty where nothing is known.
std::vector<Channels> trace_channels(const Graph& graph);

/// For each channel that a node which mixes them reads, how far it can move one filter's sum.
std::vector<double> influences(const Graph& graph, const Node& node, const Channels& input,
                               std::int64_t filter);

}  // namespace ingot::compiler
