#pragma once

// Walks decision trees. Numbers are compared as integers, so a core without an FPU calls a library
// only to add up the leaves.

#include <cstdint>

#include "ingot/detail/format/forest.hpp"

namespace ingot::INGOT_DETAIL {

template <class T>
struct Trees {
  ForestLinks links;
  const T* thresholds;
  std::uint32_t branch_count;
  const T* weights;
  schema::Reduction reduction;

  /// The first term of the leaf that a sample reaches.
  INGOT_INLINE std::uint32_t walk(std::uint32_t node, const T* sample) const {
    while (node < branch_count) {
      const std::uint32_t test = links.branches[3 * node];
      const T feature = sample[test >> Outcome::bits];
      const auto key = ordered_key(feature);
      const auto threshold = ordered_key(thresholds[node]);
      const std::uint32_t outcome = is_nan(feature)    ? Outcome::missing
                                    : key < threshold  ? Outcome::below
                                    : key == threshold ? Outcome::same
                                                       : Outcome::above;
      node = links.branches[3 * node + ((test & outcome) != 0 ? 2 : 1)];
    }
    return node - branch_count;
  }

  INGOT_INLINE T merged(T score, T weight) const {
    if (reduction == schema::Reduction::Sum) {
      return opaque(score + weight);
    }
    const bool is_less = ordered_key(weight) < ordered_key(score);
    return is_nan(score) || is_less == (reduction == schema::Reduction::Minimum) ? weight : score;
  }

  /// Leaves each target's score, plus its base. An extreme is NaN until its first term comes.
  void score(const T* sample, const T* bases, T* scores, std::uint32_t targets) const {
    const bool is_sum = reduction == schema::Reduction::Sum;
    for (std::uint32_t target = 0; target < targets; ++target) {
      scores[target] = is_sum ? T{0} : not_a_number<T>();
    }
    for (std::uint32_t tree = 0; tree < links.roots.size(); ++tree) {
      for (std::uint32_t at = walk(links.roots[tree], sample); at < links.terms.size(); ++at) {
        const std::uint32_t term = links.terms[at];
        scores[term / 2] = merged(scores[term / 2], weights[at]);
        if (term % 2 != 0) {
          break;
        }
      }
    }
    for (std::uint32_t target = 0; target < targets; ++target) {
      scores[target] =
          !is_sum && is_nan(scores[target]) ? bases[target] : scores[target] + bases[target];
    }
  }
};

/// The first of the highest.
template <class T>
std::uint32_t best_score(const T* scores, std::uint32_t count) {
  std::uint32_t best = 0;
  for (std::uint32_t index = 1; index < count; ++index) {
    best = ordered_key(scores[best]) < ordered_key(scores[index]) ? index : best;
  }
  return best;
}

}  // namespace ingot::INGOT_DETAIL
