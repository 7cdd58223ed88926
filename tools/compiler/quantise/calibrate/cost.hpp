#pragma once

// Costs that are the same for every target, so that all targets get the same precisions.

#include <cstdint>

#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

inline std::int64_t macs_of(const Graph& graph, const Node& node) {
  const Tensor& result = graph[node.outputs[0]];
  if (node.as<op::Conv>() != nullptr || node.as<op::Int8Conv>() != nullptr ||
      node.as<op::Recurrent>() != nullptr || node.as<op::Int16Recurrent>() != nullptr) {
    return result.count() / result.shape.back() * graph[node.inputs[1]].count();
  }
  return node.as<op::MatMul>() != nullptr || node.as<op::Int16MatMul>() != nullptr
             ? result.count() * graph[node.inputs[0]].shape.back()
             : 0;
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
