#pragma once

// Which nodes of a float graph are to become integer, and so which tensors are rounded.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

/// The nodes that make and that read each tensor, by index.
struct Links {
  explicit Links(const Graph& graph);

  std::vector<std::optional<std::size_t>> makers;
  /// An output port reads as the index past the last node.
  std::vector<std::vector<std::size_t>> readers;
};

/// A convolution, a recurrent layer or a matrix product: what quantising is for.
bool is_product(const Node& node);
/// Whether a tensor is Float32 and no stored constant.
bool is_activation(const Graph& graph, TensorId id);
bool is_state_output(const Graph& graph, std::size_t output);

/// Takes out of each convolution, but for those named, what its integer form cannot do: reading
/// planes, adding a residual, and any activation but a clamp.
void split_convolutions(Graph& graph, const std::vector<std::string>& kept);

/// Rounded tensors between which elements only move, so that they share one scale and one width.
struct Site {
  std::vector<TensorId> tensors;
  /// Those of them whose values do not all come from the others.
  std::vector<TensorId> origins;
  /// It is state, or a recurrent layer reads it.
  bool needs_16_bits = false;
  /// It is an integer input or output of the plan.
  bool is_port = false;
};

/// Products are integer, and so is what lies between them if it can be. What follows the last one
/// stays in float, unless it leads to an integer port or state.
struct Roles {
  /// `is_float` has the nodes that must stay so.
  Roles(const Graph& source, const std::vector<bool>& is_float, bool has_integer_ports);

  /// For each node, and last, for the ports that are no state.
  std::vector<bool> is_integer;
  /// For each input port.
  std::vector<bool> is_integer_state;
  std::vector<Site> sites;
  /// For each tensor; absent for one that is not rounded.
  std::vector<std::optional<std::size_t>> site_of;
};

}  // namespace ingot::compiler
