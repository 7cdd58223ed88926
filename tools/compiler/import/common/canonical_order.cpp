#include "compiler/import/common/canonical_order.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <unordered_map>

namespace ingot::compiler::importer {

void order_new_nodes(Graph& graph, std::size_t first, const std::vector<TensorId>& results) {
  if (graph.nodes.size() <= first + 1) {
    return;
  }
  const auto start = graph.nodes.begin() + static_cast<std::ptrdiff_t>(first);
  std::vector<Node> nodes(std::make_move_iterator(start),
                          std::make_move_iterator(graph.nodes.end()));
  graph.nodes.erase(start, graph.nodes.end());
  std::unordered_map<TensorId, Node*> unplaced;
  for (Node& node : nodes) {
    for (const TensorId output : node.outputs) {
      unplaced[output] = &node;
    }
  }

  std::vector<TensorId> pending(results.rbegin(), results.rend());
  while (!pending.empty()) {
    const auto found = unplaced.find(pending.back());
    if (found == unplaced.end()) {
      pending.pop_back();
      continue;
    }
    Node& node = *found->second;
    const std::size_t before = pending.size();
    std::copy_if(node.inputs.rbegin(), node.inputs.rend(), std::back_inserter(pending),
                 [&](TensorId input) { return unplaced.count(input) != 0; });
    if (pending.size() == before) {
      for (const TensorId output : node.outputs) {
        unplaced.erase(output);
      }
      graph.nodes.push_back(std::move(node));
    }
  }
}

void renumber_tensors(Graph& graph) {
  std::deque<Tensor> tensors;
  std::vector<std::optional<TensorId>> numbers(graph.tensors.size());
  const auto renumber = [&](TensorId& id) {
    std::optional<TensorId>& number = numbers[id];
    if (!number) {
      number = tensors.size();
      tensors.push_back(std::move(graph.tensors[id]));
    }
    id = *number;
  };
  for (Port& port : graph.inputs) {
    renumber(port.tensor);
  }
  for (Node& node : graph.nodes) {
    std::for_each(node.inputs.begin(), node.inputs.end(), renumber);
    std::for_each(node.outputs.begin(), node.outputs.end(), renumber);
  }
  for (Port& port : graph.outputs) {
    renumber(port.tensor);
  }
  graph.tensors = std::move(tensors);
}

}  // namespace ingot::compiler::importer
