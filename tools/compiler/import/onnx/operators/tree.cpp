// Decision trees. All trees take one step down at once, by gathers, as often as the deepest needs;
// a leaf leads to itself.

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <utility>

#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/scores.hpp"

namespace ingot::compiler::importer {
namespace {

/// How a feature can compare with a threshold. A branch's rule is the set that takes its true side.
enum Outcome : std::uint8_t { below = 1, same = 2, above = 4, missing = 8 };

struct Mode {
  std::string_view name;
  std::uint8_t rule;
};

/// In the order by which TreeEnsemble numbers them.
constexpr Mode modes[] = {{"BRANCH_LEQ", below | same}, {"BRANCH_LT", below},
                          {"BRANCH_GTE", above | same}, {"BRANCH_GT", above},
                          {"BRANCH_EQ", same},          {"BRANCH_NEQ", below | above | missing}};

/// One entry per node, leaves included.
struct Forest {
  Shape features;
  std::vector<double> thresholds;
  std::vector<std::uint8_t> rules;
  /// Two per node: the false side, then the true.
  Shape children;
  Shape roots;
  /// [nodes, targets].
  std::vector<double> weights;
  std::int64_t targets = 1;

  std::int64_t add_node(std::int64_t feature = 0, double threshold = 0, std::uint8_t rule = 0) {
    const std::int64_t node = length(rules);
    features.push_back(feature);
    thresholds.push_back(threshold);
    rules.push_back(rule);
    children.insert(children.end(), {node, node});
    return node;
  }

  void add_weight(std::int64_t node, std::int64_t target, double weight) {
    if (target < 0 || target >= targets) {
      refuse("a leaf adds to target {} of {}", target, targets);
    }
    weights[node * targets + target] += weight;
  }
};

Shape column(const Call& call, const std::string& name, std::int64_t count) {
  Shape values = call.integers(name);
  expect_count(values.size(), count, name);
  return values;
}

void send_missing_values(const Call& call, Forest& forest) {
  const Shape tracks = call.integers("nodes_missing_value_tracks_true");
  for (std::size_t node = 0; node < std::min(tracks.size(), forest.rules.size()); ++node) {
    forest.rules[node] |= tracks[node] != 0 ? missing : 0;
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
    places[{trees[node], numbers[node]}] =
        kinds[node] == "LEAF"
            ? forest.add_node()
            : forest.add_node(features[node], thresholds[node], rule_named(kinds[node]));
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
      forest.children[child] = place_of(trees[child / 2], sides[child % 2][child / 2]);
    }
  }
  send_missing_values(call, forest);

  forest.targets = bounded(targets, 1, "the number of targets");
  forest.weights.resize(call.reserve_table({count, targets}));
  const std::vector<double> weights = stored_numbers(call, prefix + "weights");
  const Shape leaf_trees = column(call, prefix + "treeids", length(weights));
  const Shape leaves = column(call, prefix + "nodeids", length(weights));
  const Shape aims = column(call, prefix + "ids", length(weights));
  for (std::size_t index = 0; index < weights.size(); ++index) {
    forest.add_weight(place_of(leaf_trees[index], leaves[index]), targets == 1 ? 0 : aims[index],
                      weights[index]);
  }
  return forest;
}

/// Makes a branch on membership of a set a chain of tests for equality. `members` is what is left
/// of all the sets, each of which ends in NaN.
void chain_members(Forest& forest, std::int64_t node, Span<const double>& members) {
  const auto* end = std::find_if(members.begin(), members.end(),
                                 [](double member) { return std::isnan(member); });
  const std::int64_t otherwise = forest.children[2 * node];
  const std::int64_t then = forest.children[2 * node + 1];
  forest.rules[node] &= missing;
  for (const double* member = members.begin(); member != end; ++member) {
    const std::int64_t test = forest.add_node(forest.features[node], *member, same);
    forest.children[2 * node] = test;
    forest.children[2 * test] = otherwise;
    forest.children[2 * test + 1] = then;
    node = test;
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
    forest.add_node(
        features[node], thresholds[node],
        kinds[node] == membership ? 0 : modes[normalise_axis(kinds[node], membership)].rule);
  }
  send_missing_values(call, forest);
  for (const int side : {0, 1}) {
    const std::string name = side == 0 ? "nodes_false" : "nodes_true";
    const Shape children = column(call, name + "nodeids", count);
    const Shape is_leaf = column(call, name + "leafs", count);
    for (std::int64_t node = 0; node < count; ++node) {
      forest.children[2 * node + side] =
          bounded(children[node], 0, "a node's number") + (is_leaf[node] != 0 ? count : 0);
    }
  }
  std::for_each(weights.begin(), weights.end(), [&](double /*weight*/) { forest.add_node(); });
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
  forest.targets = bounded(call.integer("n_targets", 1), 1, "n_targets");
  forest.weights.resize(call.reserve_table({length(forest.rules), forest.targets}));
  const Shape aims = column(call, "leaf_targetids", length(weights));
  for (std::int64_t leaf = 0; leaf < length(weights); ++leaf) {
    forest.add_weight(count + leaf, aims[leaf], weights[leaf]);
  }
  return forest;
}

/// The most steps from a root to a leaf. A cycle runs into the limit on tables.
std::int64_t depth_of(const Call& call, const Forest& forest) {
  std::int64_t depth = -1;
  for (Shape level = forest.roots; !level.empty(); call.reserve_steps(1)) {
    call.reserve_table({length(level)});
    Shape next;
    for (const std::int64_t node : level) {
      if (node < 0 || node >= length(forest.rules)) {
        refuse("it has no node {}", node);
      }
      std::copy_if(&forest.children[2 * node], &forest.children[2 * node] + 2,
                   std::back_inserter(next), [&](std::int64_t child) { return child != node; });
    }
    std::sort(next.begin(), next.end());
    level.assign(next.begin(), std::unique(next.begin(), next.end()));
    ++depth;
  }
  return call.reserve_steps(bounded(depth, 0, "the depth of its trees"));
}

/// What the leaf that each sample reaches in each tree holds: [samples, trees, targets].
Value reach_leaves(const Call& call, const Forest& forest) {
  const Value x = samples_of(call);
  for (const std::int64_t feature : forest.features) {
    if (feature < 0 || feature >= x.size(1)) {
      refuse("a tree reads feature {}, but its input has {}", feature, x.size(1));
    }
  }
  const std::int64_t depth = depth_of(call, forest);
  const auto table = [&](const Shape& values) {
    return convert(vector_constant(call, values), Type::Int32);
  };
  const Value features = table(forest.features);
  const Value children = table(forest.children);
  const Value thresholds =
      real_constant(call, x.type(), {length(forest.thresholds)}, forest.thresholds);
  const Value rules = vector_constant(call, forest.rules);
  Value nodes = expand(table(forest.roots), {x.size(0), length(forest.roots)});
  for (std::int64_t level = 0; level < depth; ++level) {
    call.reserve_steps(1);
    const Value feature = take_elements(x, gather(features, nodes, 0), 1);
    const Value threshold = gather(thresholds, nodes, 0);
    Value outcome = masked(less(threshold, feature), scalar_like(rules, above), missing);
    outcome = select(equal(feature, threshold), scalar_like(rules, same), outcome);
    outcome = select(less(feature, threshold), scalar_like(rules, below), outcome);
    const Value is_true = convert(both(gather(rules, nodes, 0), outcome), Type::Bool);
    nodes = gather(children, nodes + nodes + convert(is_true, Type::Int32), 0);
  }
  return gather(
      real_constant(call, x.type(), {length(forest.rules), forest.targets}, forest.weights), nodes,
      0);
}

Value aggregate(const Call& call, const Forest& forest, std::string_view function) {
  if (forest.targets > 1 && (function == "MIN" || function == "MAX")) {
    refuse("{} over several targets is not supported", function);
  }
  const Reduction reduction = function == "SUM"       ? Reduction::Sum
                              : function == "AVERAGE" ? Reduction::Mean
                              : function == "MIN"     ? Reduction::Minimum
                                                      : Reduction::Maximum;
  return element(reduce(reduction, reach_leaves(call, forest), {1}), 1, 0);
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
  call.set_output(0, float32_item(post_transform(call, plus_attribute(call, y, "base_values"))));
}

/// With two classes the leaves may score only the second: as a probability if no weight is
/// negative, and otherwise as a margin.
Value complete_pair(const Call& call, const Forest& forest, Value score) {
  const std::vector<double> base = stored_numbers(call, "base_values");
  score = base.empty() ? score : score + base.back();
  const bool is_probability = call.text("post_transform", "NONE") == "NONE" &&
                              std::all_of(forest.weights.begin(), forest.weights.end(),
                                          [](double each) { return each >= 0; });
  return concat({is_probability ? negative(score) + 1 : negative(score), score}, 1);
}

void tree_classifier(Call& call) {
  const Shape aims = call.integers("class_ids");
  const bool scores_one =
      class_count(call) == 2 &&
      std::adjacent_find(aims.begin(), aims.end(), std::not_equal_to<>()) == aims.end();
  const Forest forest = read_numbered_forest(call, "class_", scores_one ? 1 : class_count(call));
  const Value total = aggregate(call, forest, "SUM");
  const Value scores =
      scores_one ? complete_pair(call, forest, total) : plus_attribute(call, total, "base_values");
  set_labels(call, scores);
  call.set_output(1, float32_item(post_transform(call, scores)));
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
