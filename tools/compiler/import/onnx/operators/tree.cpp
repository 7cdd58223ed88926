// Ensembles of decision trees, in the two forms that ONNX has for them.

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <utility>

#include "compiler/graph/forest.hpp"
#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/scores.hpp"

namespace ingot::compiler::importer {
namespace {

struct Mode {
  std::string_view name;
  std::uint8_t rule;
};

/// In the order by which TreeEnsemble numbers them.
constexpr Mode modes[] = {{"BRANCH_LEQ", Outcome::below | Outcome::same},
                          {"BRANCH_LT", Outcome::below},
                          {"BRANCH_GTE", Outcome::above | Outcome::same},
                          {"BRANCH_GT", Outcome::above},
                          {"BRANCH_EQ", Outcome::same},
                          {"BRANCH_NEQ", Outcome::below | Outcome::above | Outcome::missing}};

Shape column(const Call& call, const std::string& name, std::int64_t count) {
  Shape values = call.integers(name);
  expect_count(values.size(), count, name);
  return values;
}

void send_missing_values(const Call& call, Forest& forest) {
  const Shape tracks = call.integers("nodes_missing_value_tracks_true");
  for (std::size_t node = 0; node < std::min(tracks.size(), forest.nodes.size()); ++node) {
    forest.nodes[node].rule |= tracks[node] != 0 ? Outcome::missing : 0;
  }
}

std::uint8_t rule_named(const std::string& name) {
  for (const Mode& mode : modes) {
    if (mode.name == name) {
      return mode.rule;
    }
  }
  refuse("the mode {} is unknown", quote(name));
}

/// Nodes go by their tree's and their own number. Weights' attributes start with `prefix`.
Forest read_numbered_forest(const Call& call, const std::string& prefix, std::int64_t targets) {
  const std::vector<std::string> kinds = call.texts("nodes_modes");
  const std::int64_t count = length(kinds);
  const Shape trees = column(call, "nodes_treeids", count);
  const Shape numbers = column(call, "nodes_nodeids", count);
  const Shape features = column(call, "nodes_featureids", count);
  const std::vector<double> thresholds = stored_numbers(call, "nodes_values");
  expect_count(thresholds.size(), count, "nodes_values");
  Forest forest;
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> places;
  for (std::int64_t node = 0; node < count; ++node) {
    places[{trees[node], numbers[node]}] = node;
    forest.nodes.push_back(kinds[node] == "LEAF" ? TreeNode()
                                                 : TreeNode{features[node], thresholds[node],
                                                            rule_named(kinds[node])});
    if (node == 0 || trees[node] != trees[node - 1]) {
      forest.roots.push_back(node);
    }
  }
  const auto place_of = [&](std::int64_t tree, std::int64_t number) {
    const auto found = places.find({tree, number});
    if (found == places.end()) {
      refuse("tree {} has no node {}", tree, number);
    }
    return found->second;
  };
  const Shape sides[] = {column(call, "nodes_falsenodeids", count),
                         column(call, "nodes_truenodeids", count)};
  for (std::int64_t child = 0; child < 2 * count; ++child) {
    if (kinds[child / 2] != "LEAF") {
      forest.nodes[child / 2].children.push_back(
          place_of(trees[child / 2], sides[child % 2][child / 2]));
    }
  }
  send_missing_values(call, forest);

  forest.bases.resize(call.reserve_table({bounded(targets, 1, "the number of targets")}));
  const std::vector<double> weights = stored_numbers(call, prefix + "weights");
  const Shape leaf_trees = column(call, prefix + "treeids", length(weights));
  const Shape leaves = column(call, prefix + "nodeids", length(weights));
  const Shape aims = column(call, prefix + "ids", length(weights));
  for (std::size_t index = 0; index < weights.size(); ++index) {
    forest.nodes[place_of(leaf_trees[index], leaves[index])].terms.push_back(
        {targets == 1 ? 0 : aims[index], weights[index]});
  }
  return forest;
}

/// Makes a branch on membership of a set a chain of tests for equality. `members` is what is left
/// of all the sets, each of which ends in NaN.
void chain_members(Forest& forest, std::int64_t node, Span<const double>& members) {
  const auto* end = std::find_if(members.begin(), members.end(),
                                 [](double member) { return std::isnan(member); });
  TreeNode test = forest.nodes[node];
  test.rule = Outcome::same;
  forest.nodes[node].rule &= Outcome::missing;
  for (const double* member = members.begin(); member != end; ++member) {
    test.threshold = *member;
    forest.nodes[node].children[0] = length(forest.nodes);
    node = length(forest.nodes);
    forest.nodes.push_back(test);
  }
  end += end == members.end() ? 0 : 1;
  members = {end, static_cast<std::size_t>(members.end() - end)};
}

/// TreeEnsemble's form, which lists the leaves apart from the branches.
Forest read_indexed_forest(const Call& call) {
  constexpr std::int64_t membership = std::size(modes);
  const Shape kinds = call.tensor("nodes_modes").value.integers();
  const std::int64_t count = length(kinds);
  const Shape features = column(call, "nodes_featureids", count);
  const std::vector<double> thresholds = call.tensor("nodes_splits").value.doubles();
  expect_count(thresholds.size(), count, "nodes_splits");
  const std::vector<double> weights = call.tensor("leaf_weights").value.doubles();
  Forest forest;
  for (std::int64_t node = 0; node < count; ++node) {
    forest.nodes.push_back({features[node], thresholds[node]});
    if (kinds[node] != membership) {
      forest.nodes.back().rule = modes[normalise_axis(kinds[node], membership)].rule;
    }
  }
  send_missing_values(call, forest);
  for (const int side : {0, 1}) {
    const std::string name = side == 0 ? "nodes_false" : "nodes_true";
    const Shape children = column(call, name + "nodeids", count);
    const Shape is_leaf = column(call, name + "leafs", count);
    for (std::int64_t node = 0; node < count; ++node) {
      forest.nodes[node].children.push_back(bounded(children[node], 0, "a node's number") +
                                            (is_leaf[node] != 0 ? count : 0));
    }
  }
  const Shape aims = column(call, "leaf_targetids", length(weights));
  for (std::size_t leaf = 0; leaf < weights.size(); ++leaf) {
    forest.nodes.emplace_back().terms.push_back({aims[leaf], weights[leaf]});
  }
  const std::vector<double> sets = call.has("membership_values")
                                       ? call.tensor("membership_values").value.doubles()
                                       : std::vector<double>();
  Span<const double> members{sets.data(), sets.size()};
  for (std::int64_t node = 0; node < count; ++node) {
    if (kinds[node] == membership) {
      chain_members(forest, node, members);
    }
  }
  forest.roots = call.integers("tree_roots");
  forest.bases.resize(call.reserve_table({bounded(call.integer("n_targets", 1), 1, "n_targets")}));
  return forest;
}

void read_bases(const Call& call, Forest& forest) {
  const std::vector<double> bases = stored_numbers(call, "base_values");
  if (bases.size() == 1) {
    forest.bases.assign(forest.bases.size(), bases.front());
  } else if (!bases.empty()) {
    expect_count(bases.size(), length(forest.bases), "base_values");
    forest.bases = bases;
  }
}

Value aggregate(const Call& call, Forest forest, std::string_view function) {
  if (function == "AVERAGE") {
    const Value total = walk_forest(forest, samples_of(call)).front();
    return plus_attribute(call, total / static_cast<double>(forest.roots.size()), "base_values");
  }
  read_bases(call, forest);
  forest.scoring.reduction = function == "SUM"   ? Reduction::Sum
                             : function == "MIN" ? Reduction::Minimum
                                                 : Reduction::Maximum;
  return walk_forest(forest, samples_of(call)).front();
}

Value tree_ensemble(Call& call) {
  constexpr std::string_view functions[] = {"AVERAGE", "SUM", "MIN", "MAX"};
  return post_transform(
      call, aggregate(call, read_indexed_forest(call),
                      functions[normalise_axis(call.integer("aggregate_function", 1), 4)]));
}

void tree_regressor(Call& call) {
  const Value y =
      aggregate(call, read_numbered_forest(call, "target_", call.integer("n_targets", 1)),
                call.choice("aggregate_function", {"SUM", "AVERAGE", "MIN", "MAX"}));
  call.set_output(0, float32_item(post_transform(call, y)));
}

/// With two classes the leaves may score only the second: as a probability if no weight is
/// negative, and otherwise as a margin.
void complete_pair(const Call& call, Forest& forest) {
  bool is_probability = call.text("post_transform", "NONE") == "NONE";
  for (TreeNode& node : forest.nodes) {
    for (TreeNode::Term& term : node.terms) {
      term.target = 1;
      is_probability = is_probability && term.weight >= 0;
    }
  }
  const std::vector<double> base = stored_numbers(call, "base_values");
  forest.bases = {is_probability ? 1.0 : 0.0, base.empty() ? 0 : base.back()};
  forest.scoring.is_paired = true;
}

void tree_classifier(Call& call) {
  const Shape aims = call.integers("class_ids");
  const bool scores_one =
      class_count(call) == 2 &&
      std::adjacent_find(aims.begin(), aims.end(), std::not_equal_to<>()) == aims.end();
  Forest forest = read_numbered_forest(call, "class_", scores_one ? 1 : class_count(call));
  if (scores_one) {
    complete_pair(call, forest);
  } else {
    read_bases(call, forest);
  }
  forest.labels = call.integers("classlabels_int64s");
  if (!forest.labels.empty()) {
    expect_count(forest.labels.size(), length(forest.bases), "classlabels_int64s");
  }
  const Values results = walk_forest(forest, samples_of(call));
  if (results.size() > 1) {
    call.set_output(0, element(results[1], 1, 0));
  }
  call.set_output(1, float32_item(post_transform(call, results[0])));
}

}  // namespace

Family tree_operators() {
  return {"Decision trees",
          {
              {"ai.onnx.ml:TreeEnsemble",
               {5},
               1,
               "aggregate_function leaf_targetids leaf_weights membership_values n_targets "
               "nodes_falseleafs nodes_falsenodeids nodes_featureids nodes_hitrates "
               "nodes_missing_value_tracks_true nodes_modes nodes_splits nodes_trueleafs "
               "nodes_truenodeids post_transform tree_roots",
               tree_ensemble},
              {"ai.onnx.ml:TreeEnsembleClassifier",
               {1},
               1,
               "base_values base_values_as_tensor class_ids class_nodeids class_treeids "
               "class_weights class_weights_as_tensor classlabels_int64s classlabels_strings "
               "nodes_falsenodeids nodes_featureids nodes_hitrates nodes_hitrates_as_tensor "
               "nodes_missing_value_tracks_true nodes_modes nodes_nodeids nodes_treeids "
               "nodes_truenodeids nodes_values nodes_values_as_tensor post_transform",
               tree_classifier,
               "Gives no labels that are text"},
              {"ai.onnx.ml:TreeEnsembleRegressor",
               {1},
               1,
               "aggregate_function base_values base_values_as_tensor n_targets nodes_falsenodeids "
               "nodes_featureids nodes_hitrates nodes_hitrates_as_tensor "
               "nodes_missing_value_tracks_true nodes_modes nodes_nodeids nodes_treeids "
               "nodes_truenodeids nodes_values nodes_values_as_tensor post_transform target_ids "
               "target_nodeids target_treeids target_weights target_weights_as_tensor",
               tree_regressor},
          }};
}

}  // namespace ingot::compiler::importer
