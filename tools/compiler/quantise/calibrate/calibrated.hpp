#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "compiler/quantise/calibrate/ranges.hpp"
#include "compiler/quantise/calibrate/roles.hpp"
#include "compiler/quantise/calibrate/round_weights.hpp"

namespace ingot::compiler {

/// What is promoted from 8 bits.
struct Precisions {
  /// For each node.
  std::vector<bool> is_float;
  /// For each tensor. One that has 16 bits gives them to its whole site.
  std::vector<bool> has_16_bits;
};

/// A few roundings, whose error is to be measured apart from the others'.
struct Probe {
  std::map<TensorId, Quantisation> tensors;
  /// The nodes whose weights are rounded.
  std::set<std::size_t> nodes;
};

/// A float graph, with all that it takes to round it to any precisions.
struct Calibrated {
  Graph graph;
  /// The type of the inputs and outputs that are no state, if they are to be integers.
  std::optional<Type> port_type;
  /// For each tensor.
  Observations seen;
  std::vector<Ranges> ranges;
  /// For each node; absent for one that has no weights to round.
  std::vector<std::optional<RoundedWeights>> weights;

  Roles roles(const Precisions& precisions) const {
    return {graph, precisions.is_float, port_type.has_value()};
  }
  Type type_of(const Site& site, const Precisions& precisions) const;
  Quantisation quantisation(const Site& site, Type type) const;

  /// The graph for `make_integer`, with Quantise and Dequantise around its integer nodes. It gains
  /// a Float32 output for each watched tensor.
  Graph rounded(const Precisions& precisions, const std::vector<TensorId>& watched = {}) const;
  /// The same outputs, of the float graph with nothing else rounded.
  Graph probed(const Probe& probe, const std::vector<TensorId>& watched) const;
};

}  // namespace ingot::compiler
