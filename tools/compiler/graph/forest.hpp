#pragma once

// Decision trees as a file gives them, and their way into the graph.

#include <cstdint>
#include <vector>

#include "compiler/graph/builder.hpp"
#include "ingot/detail/format/forest.hpp"

namespace ingot::compiler {

using detail::Outcome;

/// A branch, or a leaf if it has no children.
struct TreeNode {
  std::int64_t feature = 0;
  double threshold = 0;
  /// The set of `Outcome`s that take the true side.
  std::uint8_t rule = 0;
  /// The false side, then the true.
  Shape children;

  struct Term {
    std::int64_t target;
    double weight;
  };
  std::vector<Term> terms;
};

/// Nodes come in any order, and trees may share them.
struct Forest {
  std::vector<TreeNode> nodes;
  Shape roots;
  op::TreeEnsemble::Scoring scoring;
  /// What is added to each target's score.
  std::vector<double> bases;
  /// One for each target, or none.
  Shape labels;
};

/// From [samples, features], the scores [samples, targets], and with labels, the label of each
/// sample's best score as [samples, 1]. Refuses a link to nowhere, and a cycle.
Values walk_forest(const Forest& forest, Value samples);

}  // namespace ingot::compiler
