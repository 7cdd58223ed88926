#pragma once

#include <cstdint>
#include <vector>

#include "compiler/graph/fixed_point.hpp"
#include "compiler/optimise/patterns.hpp"
#include "compiler/quantise/patterns.hpp"

namespace ingot::compiler {

/// The bytes that an integer node must give: what they mean, and the range that a clamp leaves.
struct Rounding {
  Quantisation to;
  std::int32_t min = to.lowest();
  std::int32_t max = to.highest();

  /// Accounts for a clamp that comes before all that it holds so far.
  void clamp_first(float low, float high);
  /// For sums of which one unit is worth so much.
  Requantisation of_units(std::vector<double> units) const;

  /// Adds the node's integer form, unless sums as large as `reach` would overflow.
  template <class Integer>
  Value redo_rounded(const Producer& node, Integer integer, double unit, std::int64_t reach,
                     const Values& inputs) const {
    integer.output = of_units({unit});
    return reach <= largest_sum(integer.output) ? redo(node, integer, inputs) : Value();
  }
};

}  // namespace ingot::compiler
