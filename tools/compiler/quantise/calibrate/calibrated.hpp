#pragma once

#include <optional>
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
  /// The same outputs, of the float graph with nothing rounded but one site, or one node's weights.
  Graph with_rounded(const Site& site, Type type, const std::vector<TensorId>& watched) const;
  Graph with_rounded(std::size_t node, const std::vector<TensorId>& watched) const;
};

}  // namespace ingot::compiler
