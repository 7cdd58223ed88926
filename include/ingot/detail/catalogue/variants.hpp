#pragma once

// The parts of the interpreter that firmware may go without. usage.hpp says which of them a plan
// takes, and `ingot export` writes that as constants, by which the code is pruned.

#include <cstdint>

#include "ingot/detail/config/build.hpp"

namespace ingot::INGOT_DETAIL {

/// Exported headers hold the bits below, so this grows whenever one is added or changes meaning.
inline constexpr int variants_revision = 3;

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
/// Steps that may meet an index out of range.
inline constexpr Variants indices = 1U << 7U;
}  // namespace feature

/// Of steps. Each kind has a set of its own, so kinds may give one bit different meanings.
namespace variant {

/// A step's function, reduction, pooling or cell, or the type that it converts from.
template <class Enum>
constexpr Variants of(Enum value) {
  return Variants{1} << static_cast<unsigned>(value);
}

/// A second such choice lies above the first: a function of integers, or the type converted to.
inline constexpr unsigned second_choice = 40;

constexpr Variants first_choices(Variants set) {
  return set == every_variant ? set : set & ((Variants{1} << second_choice) - 1);
}
constexpr Variants second_choices(Variants set) {
  return set == every_variant ? set : set >> second_choice;
}

// Convolutions, and other products. The first four bits are a recurrent step's cell.

/// The family does not accept the step.
inline constexpr Variants portable = Variants{1} << 63U;
inline constexpr Variants tuned = ~portable;
inline constexpr Variants pointwise = 1U << 4U;
inline constexpr Variants windowed = 1U << 5U;
inline constexpr Variants widened = 1U << 6U;
inline constexpr Variants joined = 1U << 7U;
inline constexpr Variants winograd = 1U << 8U;
inline constexpr Variants dense = 1U << 9U;
/// The output is Int32 sums.
inline constexpr Variants sums = 1U << 10U;
inline constexpr Variants window_3x3 = 1U << 11U;
inline constexpr Variants window_5x5 = 1U << 12U;
inline constexpr Variants any_window = 1U << 13U;
inline constexpr Variants line = 1U << 24U;
inline constexpr Variants groups = 1U << 25U;

// A GEMM's register tiles, and what they do with their sums.

inline constexpr Variants one_pixel = 1U << 14U;
inline constexpr Variants several_pixels = 1U << 15U;
inline constexpr Variants residual = 1U << 16U;
inline constexpr Variants clamp = 1U << 17U;
inline constexpr Variants prelu = 1U << 18U;
inline constexpr Variants hard_swish = 1U << 19U;
inline constexpr Variants endings = residual | clamp | prelu | hard_swish;
/// From 1 to 4.
constexpr Variants columns(std::uint32_t count) {
  return Variants{1} << (19U + count);
}
inline constexpr Variants any_gemm =
    several_pixels | endings | columns(1) | columns(2) | columns(3) | columns(4);

// Softmax.

inline constexpr Variants shares = 1U << 0U;
inline constexpr Variants two_classes = 1U << 1U;
inline constexpr Variants logarithms = 1U << 2U;
inline constexpr Variants from_table = 1U << 3U;
inline constexpr Variants from_ratio = 1U << 4U;

// Other steps.

/// Lookup and Int16Rescale may only copy, and Quantise may read planes.
inline constexpr Variants usual = 1U << 0U;
inline constexpr Variants only_copies = 1U << 1U;
inline constexpr Variants planar = 1U << 2U;
/// Copy's loop over pieces of so many bytes; 0 for that which takes any.
constexpr Variants pieces(std::uint32_t bytes) {
  return Variants{1} << (bytes == 1 || bytes == 4 || bytes == 8 || bytes == 16 ? bytes : 0);
}

}  // namespace variant

}  // namespace ingot::INGOT_DETAIL
