#pragma once

#include <cstdint>
#include <vector>

#include "compiler/graph/ops.hpp"
#include "ingot/detail/format/schema.hpp"

namespace ingot::compiler {

/// A requantisation as plans store it. The largest factor gets all 31 bits of its multiplier, and
/// the others share its shift, so that kernels keep that in a register.
struct FixedPoint {
  detail::schema::Requantise requantise;
  std::vector<std::int32_t> multipliers;
  /// The same as the Int16 steps store it, whichever type their output has.
  detail::schema::Requantise16 requantise16;
};

/// Needs a `largest_sum` above 0.
FixedPoint fixed_point(const Requantisation& requantisation);

/// The same for one factor, with the input's zero point.
detail::schema::Scaling scaling_of(std::int32_t input_zero_point, const Requantisation& output);
/// The same of its first factor, as the steps that compute in 32 bits read and write.
detail::schema::Widening widening(const Requantisation& requantisation);
detail::schema::Narrowing narrowing(const Requantisation& requantisation);

/// The largest magnitude that a sum may have; 0 if the factors cannot be stored at all.
std::int64_t largest_sum(const Requantisation& requantisation);

}  // namespace ingot::compiler
