#include <algorithm>

#include "compiler/optimise/passes.hpp"
#include "compiler/quantise/passes.hpp"

namespace ingot::compiler {

bool is_quantised(const Graph& graph) {
  return std::any_of(graph.nodes.begin(), graph.nodes.end(), [](const Node& node) {
    return node.as<op::Quantise>() != nullptr || node.as<op::Dequantise>() != nullptr;
  });
}

void make_integer(Graph& graph) {
  cancel_sign_flips(graph);
  move_conversions(graph);
  select_integer_recurrences(graph);
  fuse_lookups(graph);
  select_integer_nodes(graph);
  simplify_movement(graph);
}

}  // namespace ingot::compiler
