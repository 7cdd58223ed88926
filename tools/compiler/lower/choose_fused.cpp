#include "compiler/lower/choose_fused.hpp"

#include <algorithm>

#include "compiler/graph/state.hpp"

namespace ingot::compiler {
namespace {

bool can_move_pieces(const Node& node) {
  if (const auto* slice = node.as<op::Slice>()) {
    return std::equal(slice->shape.begin(), slice->shape.end(), slice->steps.begin(),
                      [](std::int64_t count, std::int64_t step) { return count == 1 || step > 0; });
  }
  return node.as<op::Transpose>() != nullptr || node.as<op::Concat>() != nullptr ||
         node.as<op::Reshape>() != nullptr;
}

/// The tensors that moves alone lead to from a state, or lead from to a state's next value. Other
/// moves are better left to views and chains.
std::vector<bool> find_near_state(const Graph& graph) {
  std::vector<bool> follows(graph.tensors.size());
  std::vector<bool> leads(graph.tensors.size());
  for (const Port& input : graph.inputs) {
    if (input.source == Source::State) {
      follows[input.tensor] = leads[graph.outputs[input.fed_by].tensor] = true;
    }
  }
  for (const Node& node : graph.nodes) {
    for (const TensorId id : node.inputs) {
      follows[node.outputs[0]] = follows[node.outputs[0]] || (follows[id] && can_move_pieces(node));
    }
  }
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    for (const TensorId id : node->inputs) {
      leads[id] = leads[id] || (leads[node->outputs[0]] && can_move_pieces(*node));
    }
  }
  std::transform(follows.begin(), follows.end(), leads.begin(), follows.begin(),
                 [](bool a, bool b) { return a || b; });
  return follows;
}

}  // namespace

bool differ_by_unit_axes(Shape a, Shape b) {
  return std::equal(a.begin(), std::remove(a.begin(), a.end(), 1), b.begin(),
                    std::remove(b.begin(), b.end(), 1));
}

std::vector<bool> choose_fused_moves(const Graph& graph, const Views& views) {
  std::vector<bool> may_be_fused = find_near_state(graph);
  const std::vector<bool> feeds_state = find_state_outputs(graph);
  for (std::size_t index = 0; index < graph.outputs.size(); ++index) {
    if (!feeds_state[index]) {
      may_be_fused[graph.outputs[index].tensor] = false;
    }
  }
  // Every reader must be fused as well, or copy in any case.
  std::vector<bool> is_read(graph.tensors.size());
  for (std::size_t index = graph.nodes.size(); index-- > 0;) {
    const Node& node = graph.nodes[index];
    const TensorId output = node.outputs[0];
    const bool keeps_blocks = node.as<op::Reshape>() == nullptr || !is_read[output] ||
                              differ_by_unit_axes(graph[node.inputs[0]].shape, graph[output].shape);
    may_be_fused[output] = may_be_fused[output] && can_move_pieces(node) && keeps_blocks;
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      const TensorId id = node.inputs[input];
      const bool copies = can_move_pieces(node) && !views.is_in_place[index][input];
      may_be_fused[id] = may_be_fused[id] && (may_be_fused[output] || copies);
      is_read[id] = true;
    }
  }
  // A move that costs nothing stays as it is.
  std::vector<bool> is_fused(graph.tensors.size());
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      if (may_be_fused[node.outputs[0]] &&
          (is_fused[node.inputs[input]] || !views.is_in_place[index][input])) {
        is_fused[node.outputs[0]] = true;
      }
    }
  }
  return is_fused;
}

}  // namespace ingot::compiler
