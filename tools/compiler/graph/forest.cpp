#include "compiler/graph/forest.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "compiler/graph/expressions.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {
namespace {

/// The nodes that a root leads to, each before its children.
Shape downward_order(const Forest& forest) {
  enum class Visit : std::uint8_t { none, open, done };
  std::vector<Visit> visits(forest.nodes.size());
  Shape order;
  // Each node, with whether all below it is done.
  std::vector<std::pair<std::int64_t, bool>> pending;
  for (const std::int64_t root : forest.roots) {
    pending.emplace_back(root, false);
  }
  while (!pending.empty()) {
    const auto [node, is_finished] = pending.back();
    pending.pop_back();
    if (node < 0 || node >= static_cast<std::int64_t>(forest.nodes.size())) {
      refuse("it has no node {}", node);
    }
    if (is_finished) {
      visits[node] = Visit::done;
      order.push_back(node);
    } else if (visits[node] == Visit::open) {
      refuse("a branch of one of its trees leads back to itself");
    } else if (visits[node] == Visit::none) {
      visits[node] = Visit::open;
      pending.emplace_back(node, true);
      for (const std::int64_t child : forest.nodes[node].children) {
        pending.emplace_back(child, false);
      }
    }
  }
  std::reverse(order.begin(), order.end());
  return order;
}

/// Lays a forest out as plan.fbs says.
class ForestPacker {
 public:
  ForestPacker(const Forest& forest, std::int64_t features)
      : forest_(forest), links_(forest.nodes.size()), visits_(forest.nodes.size()) {
    const Shape order = downward_order(forest);
    Shape branches;
    for (const std::int64_t node : order) {
      if (!forest.nodes[node].children.empty()) {
        links_[node] = static_cast<std::uint32_t>(branches.size());
        branches.push_back(node);
      }
    }
    add_leaves(order, static_cast<std::uint32_t>(branches.size()));
    for (auto node = branches.rbegin(); node != branches.rend(); ++node) {
      const Shape& children = forest.nodes[*node].children;
      visits_[*node] = 1 + std::max(visits_[children[0]], visits_[children[1]]);
    }
    numbers = forest.bases;
    for (const std::int64_t node : branches) {
      add_branch(forest.nodes[node], features);
    }
    numbers.insert(numbers.end(), weights_.begin(), weights_.end());
    for (const std::int64_t root : forest.roots) {
      trees.roots.push_back(links_[root]);
      trees.most_visits += 1 + visits_[root];
    }
    trees.scoring = forest.scoring;
  }

  op::TreeEnsemble trees;
  std::vector<double> numbers;

 private:
  /// Each term's target, and the bits of its weight.
  using Terms = std::vector<std::pair<std::uint32_t, std::uint64_t>>;

  Terms terms_of(const TreeNode& leaf) const {
    const auto targets = static_cast<std::int64_t>(forest_.bases.size());
    Terms terms;
    for (const auto [target, weight] : leaf.terms) {
      if (target < 0 || target >= targets) {
        refuse("a leaf adds to target {} of {}", target, targets);
      }
      if (weight != 0 || forest_.scoring.reduction != Reduction::Sum) {
        terms.emplace_back(target, detail::same_bits<std::uint64_t>(weight));
      }
    }
    return terms;
  }

  /// Equal leaves are stored once.
  void add_leaves(const Shape& order, std::uint32_t first_link) {
    std::map<Terms, std::uint32_t> places;
    Shape empty;
    for (const std::int64_t node : order) {
      if (!forest_.nodes[node].children.empty()) {
        continue;
      }
      const Terms terms = terms_of(forest_.nodes[node]);
      if (terms.empty()) {
        empty.push_back(node);
        continue;
      }
      const auto [place, is_new] = places.try_emplace(terms, first_link + trees.terms.size());
      links_[node] = place->second;
      visits_[node] = static_cast<std::int64_t>(terms.size());
      for (std::size_t index = 0; is_new && index < terms.size(); ++index) {
        trees.terms.push_back(2 * terms[index].first + (index + 1 == terms.size() ? 1 : 0));
        weights_.push_back(detail::same_bits<double>(terms[index].second));
      }
    }
    for (const std::int64_t node : empty) {
      links_[node] = first_link + static_cast<std::uint32_t>(trees.terms.size());
    }
  }

  void add_branch(const TreeNode& branch, std::int64_t features) {
    if (branch.feature < 0 || branch.feature >= features) {
      refuse("a tree reads feature {}, but its input has {}", branch.feature, features);
    }
    std::uint32_t rule = branch.rule;
    if (std::isnan(branch.threshold)) {
      // Every number is unequal to NaN, and nothing else.
      constexpr std::uint32_t unequal = Outcome::below | Outcome::above;
      rule = (rule & unequal) == unequal ? rule | Outcome::same : rule & Outcome::missing;
    }
    trees.branches.insert(trees.branches.end(),
                          {static_cast<std::uint32_t>(branch.feature) << Outcome::bits | rule,
                           links_[branch.children[0]], links_[branch.children[1]]});
    numbers.push_back(branch.threshold);
  }

  const Forest& forest_;
  std::vector<std::uint32_t> links_;
  /// The most branches and terms from each node on.
  Shape visits_;
  std::vector<double> weights_;
};

}  // namespace

Values walk_forest(const Forest& forest, Value samples) {
  if (forest.roots.empty()) {
    refuse("it has no trees");
  }
  Builder& builder = samples.builder();
  const ForestPacker packed(forest, samples.size(-1));
  const auto count = static_cast<std::int64_t>(packed.numbers.size());
  Values inputs{samples, real_constant(builder, samples.type(), {count}, packed.numbers)};
  if (!forest.labels.empty()) {
    inputs.push_back(
        builder.constant({static_cast<std::int64_t>(forest.labels.size())}, forest.labels));
  }
  return builder.add_all(packed.trees, inputs);
}

}  // namespace ingot::compiler
