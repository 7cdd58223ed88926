#pragma once

// The parts of the interpreter that firmware may go without. usage.hpp says which of them a plan
// takes, and `ingot export` writes that as constants, by which the code is pruned.

#include <cstdint>

#include "ingot/detail/config/build.hpp"

namespace ingot::INGOT_DETAIL {

/// Exported headers hold the bits below, so this grows whenever one is added or changes meaning.
inline constexpr int variants_revision = 1;

/// A set of paths through the kernels of one kind of step, or through the executor.
using Variants = std::uint64_t;

inline constexpr Variants every_variant = ~Variants{0};

constexpr bool has_any(Variants set, Variants wanted) {
  return (set & wanted) != 0;
}

constexpr Variants only_if(bool condition, Variants variants) {
  return condition ? variants : 0;
}

/// Of the executor.
namespace feature {
inline constexpr Variants threads = 1U << 0U;
inline constexpr Variants chains = 1U << 1U;
inline constexpr Variants counts = 1U << 2U;
inline constexpr Variants float16 = 1U << 3U;
/// Inputs that are external, or come in rows.
inline constexpr Variants supplied_inputs = 1U << 4U;
inline constexpr Variants state = 1U << 5U;
/// Messages name a step's kind, and an input's type and shape.
inline constexpr Variants long_messages = 1U << 6U;
}  // namespace feature

/// Of steps.
namespace variant {
/// The family does not accept the step.
inline constexpr Variants portable = Variants{1} << 63U;
}  // namespace variant

}  // namespace ingot::INGOT_DETAIL
