#pragma once

#include <numeric>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

/// Disjoint sets of a graph's tensors, each of which starts alone.
class TensorSets {
 public:
  explicit TensorSets(const Graph& graph) : TensorSets(graph.tensors.size()) {}
  /// Of anything else that is numbered from zero.
  explicit TensorSets(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  /// The same for all of one set.
  TensorId leader(TensorId id) {
    while (parents_[id] != id) {
      id = parents_[id] = parents_[parents_[id]];
    }
    return id;
  }

  void join(TensorId a, TensorId b) { parents_[leader(b)] = leader(a); }

 private:
  std::vector<TensorId> parents_;
};

}  // namespace ingot::compiler
