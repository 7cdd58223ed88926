#include "compiler/import/onnx/node_order.hpp"

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>

#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {
namespace {

using Producers = std::unordered_map<std::string_view, std::size_t>;
/// For each node, the nodes whose outputs it reads.
using Sources = std::vector<std::vector<std::size_t>>;

Producers find_producers(const GraphDef& graph) {
  std::unordered_set<std::string_view> given;
  for (const PortDef& input : graph.inputs) {
    given.insert(input.tensor_name());
  }
  for (const auto& initializer : graph.initializers) {
    given.insert(initializer->name);
  }
  Producers producers;
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const NodeDef& node = graph.nodes[index];
    for (const std::string& name : node.outputs) {
      if (name.empty()) {
        continue;
      }
      if (given.count(name) != 0) {
        refuse("{} writes {}, which is already an input or an initializer", node.label(),
               quote(name));
      }
      if (const auto [earlier, is_new] = producers.emplace(name, index); !is_new) {
        refuse("the tensor {} is written twice, by {} and by {}; duplicate names are ambiguous",
               quote(name), graph.nodes[earlier->second].label(), node.label());
      }
    }
  }
  return producers;
}

Sources find_sources(const GraphDef& graph, const Producers& producers) {
  Sources sources(graph.nodes.size());
  for (std::size_t index = 0; index < sources.size(); ++index) {
    for (const std::string_view name : names_read(graph.nodes[index])) {
      if (const auto found = producers.find(name); found != producers.end()) {
        sources[index].push_back(found->second);
      }
    }
  }
  return sources;
}

std::vector<bool> find_needed(const GraphDef& graph, const Producers& producers,
                              const Sources& sources) {
  std::vector<std::size_t> pending;
  for (const PortDef& output : graph.outputs) {
    if (const auto found = producers.find(output.tensor_name()); found != producers.end()) {
      pending.push_back(found->second);
    }
  }
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    if (const auto& foreign = graph.nodes[index].foreign; foreign && foreign->has_effects) {
      pending.push_back(index);
    }
  }
  std::vector<bool> needed(graph.nodes.size());
  while (!pending.empty()) {
    const std::size_t index = pending.back();
    pending.pop_back();
    if (!needed[index]) {
      needed[index] = true;
      pending.insert(pending.end(), sources[index].begin(), sources[index].end());
    }
  }
  return needed;
}

/// Each node of the path reads the next, and the last reads `first`.
[[noreturn]] void refuse_cycle(const GraphDef& graph, const std::vector<std::size_t>& path,
                               std::size_t first) {
  constexpr std::ptrdiff_t most_shown = 6;
  const auto start = std::find(path.begin(), path.end(), first);
  std::string text;
  for (auto node = start; node != path.end() && node - start < most_shown; ++node) {
    text += graph.nodes[*node].label() + " waits for ";
  }
  refuse("the graph has a cycle: {}{}{}", text, path.end() - start > most_shown ? "... " : "",
         graph.nodes[first].label());
}

}  // namespace

std::vector<std::string_view> names_read(const NodeDef& node) {
  std::vector<std::string_view> names(node.captures.size() + node.inputs.size());
  std::copy(node.captures.begin(), node.captures.end(),
            std::copy(node.inputs.begin(), node.inputs.end(), names.begin()));
  names.erase(std::remove(names.begin(), names.end(), ""), names.end());
  return names;
}

NodeOrder order_nodes(const GraphDef& graph) {
  const Producers producers = find_producers(graph);
  Sources waiting_for = find_sources(graph, producers);
  const std::vector<bool> needed = find_needed(graph, producers, waiting_for);

  enum class Mark : std::uint8_t { unseen, on_path, placed };
  std::vector<Mark> marks(graph.nodes.size(), Mark::unseen);
  NodeOrder order;
  for (std::size_t root = 0; root < marks.size(); ++root) {
    if (!needed[root] || marks[root] == Mark::placed) {
      continue;
    }
    std::vector<std::size_t> path{root};
    while (!path.empty()) {
      const std::size_t node = path.back();
      marks[node] = Mark::on_path;
      if (waiting_for[node].empty()) {
        marks[node] = Mark::placed;
        order.nodes.push_back(&graph.nodes[node]);
        path.pop_back();
        continue;
      }
      const std::size_t source = waiting_for[node].back();
      waiting_for[node].pop_back();
      if (marks[source] == Mark::on_path) {
        refuse_cycle(graph, path, source);
      }
      if (marks[source] == Mark::unseen) {
        order.sorted = true;
        path.push_back(source);
      }
    }
  }
  return order;
}

}  // namespace ingot::compiler::importer
