// Exporters list a detector's heads last, which would keep every feature map alive until the end.
// The readers of a tensor move up once they are all ready, if their results take no more room than
// it does; that never raises the peak by more than one of those results. Other nodes keep their
// order.

#include <algorithm>
#include <utility>

#include "compiler/optimise/passes.hpp"

namespace ingot::compiler {
namespace {

class Orderer {
 public:
  explicit Orderer(const Graph& graph)
      : graph_(graph),
        readers_(graph.tensors.size()),
        awaited_(graph.nodes.size()),
        is_placed_(graph.nodes.size()) {
    for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
      for (const TensorId input : graph.nodes[index].inputs) {
        if (graph[input].data == nullptr &&
            (readers_[input].empty() || readers_[input].back() != index)) {
          readers_[input].push_back(index);
        }
      }
    }
    for (const Node& node : graph.nodes) {
      count_awaited(node, 1);
    }
  }

  std::vector<std::size_t> order() {
    for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
      if (!is_placed_[index]) {
        place(index);
      }
      while (!touched_.empty()) {
        const TensorId tensor = touched_.back();
        touched_.pop_back();
        release(tensor);
      }
    }
    return order_;
  }

 private:
  void count_awaited(const Node& writer, int change) {
    for (const TensorId output : writer.outputs) {
      for (const std::size_t reader : readers_[output]) {
        awaited_[reader] += change;
      }
    }
  }

  void place(std::size_t index) {
    const Node& node = graph_.nodes[index];
    order_.push_back(index);
    is_placed_[index] = true;
    count_awaited(node, -1);
    touched_.insert(touched_.end(), node.outputs.begin(), node.outputs.end());
    touched_.insert(touched_.end(), node.inputs.begin(), node.inputs.end());
  }

  void release(TensorId tensor) {
    constexpr std::size_t most_readers = 16;
    if (readers_[tensor].size() > most_readers) {
      return;
    }
    std::vector<std::size_t> waiting;
    std::int64_t bytes = 0;
    for (const std::size_t index : readers_[tensor]) {
      const Node& node = graph_.nodes[index];
      if (is_placed_[index]) {
        continue;
      }
      if (awaited_[index] != 0) {
        return;
      }
      waiting.push_back(index);
      for (const TensorId output : node.outputs) {
        bytes += graph_[output].bytes();
      }
    }
    if (bytes <= graph_[tensor].bytes()) {
      std::for_each(waiting.begin(), waiting.end(), [&](std::size_t index) { place(index); });
    }
  }

  const Graph& graph_;
  std::vector<std::vector<std::size_t>> readers_;
  /// For each node, how many of the tensors that it reads are still to be computed.
  std::vector<int> awaited_;
  std::vector<bool> is_placed_;
  std::vector<TensorId> touched_;
  std::vector<std::size_t> order_;
};

}  // namespace

void order_nodes(Graph& graph) {
  std::deque<Node> ordered;
  for (const std::size_t index : Orderer(graph).order()) {
    ordered.push_back(std::move(graph.nodes[index]));
  }
  graph.nodes = std::move(ordered);
}

}  // namespace ingot::compiler
