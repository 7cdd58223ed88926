#pragma once

// Costs that are the same for every target, so that all targets get the same precisions.

#include <cstdint>

#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

inline std::int64_t macs_of(const Graph& graph, const Node& node) {
  const std::int64_t outputs = graph[node.outputs[0]].count();
  if (node.as<op::Conv>() != nullptr) {
    return outputs * element_count(graph[node.inputs[1]].shape, 1, 4);
  }
  if (node.as<op::Recurrent>() != nullptr) {
    return outputs * graph[node.inputs[1]].shape[1];
  }
  return node.as<op::MatMul>() != nullptr ? outputs * graph[node.inputs[0]].shape.back() : 0;
}

/// About how long a node takes, in multiplications.
inline std::int64_t work_of(const Graph& graph, const Node& node) {
  constexpr std::int64_t per_node = 2000;
  constexpr std::int64_t per_element = 8;
  return per_node + per_element * graph[node.outputs[0]].count() + macs_of(graph, node);
}

inline std::int64_t work_of(const Graph& graph) {
  std::int64_t work = 1;
  for (const Node& node : graph.nodes) {
    work += work_of(graph, node);
  }
  return work;
}

}  // namespace ingot::compiler
