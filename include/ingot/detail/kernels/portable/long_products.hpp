#pragma once

// Products of 32 bits by 32. A Cortex-M0 has no instruction for their upper half, and its library's
// function for 64 bits by 64 takes twice as long as these.

#include <cstdint>

#include "ingot/detail/format/requantise.hpp"

#if defined(__thumb__) && !defined(__thumb2__)
#define INGOT_LONG_PRODUCT INGOT_NOINLINE inline
#else
#define INGOT_LONG_PRODUCT INGOT_INLINE
#endif

namespace ingot::INGOT_DETAIL {

INGOT_INLINE std::int32_t upper_product(std::int32_t a, std::int32_t b) {
#if defined(__thumb__) && !defined(__thumb2__)
  // Four partial products, none of whose sums overflows.
  const std::int32_t a_low = static_cast<std::uint16_t>(a);
  const std::int32_t b_low = static_cast<std::uint16_t>(b);
  const std::int32_t first =
      (a >> 16) * b_low + static_cast<std::int32_t>(times(a_low, b_low) >> 16U);
  const std::int32_t second = a_low * (b >> 16) + static_cast<std::uint16_t>(first);
  return (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16);
#else
  return static_cast<std::int32_t>((std::int64_t{a} * b) >> 32);
#endif
}

/// What the rule gives before its zero point and its bounds.
INGOT_LONG_PRODUCT std::int32_t scaled_sum(Sum sum, std::int32_t multiplier,
                                           const Requantiser16& rule) {
  const auto boosted = static_cast<std::int32_t>(sum << rule.boost);
  return (upper_product(boosted, multiplier) + rule.half) >> rule.shift;
}

/// The same as the rule itself.
INGOT_INLINE std::int32_t requantised_sum(Sum sum, std::int32_t multiplier,
                                          const Requantiser16& rule) {
  return bounded(scaled_sum(sum, multiplier, rule) + rule.zero_point, rule.min, rule.max);
}

/// The product without so many bits, rounded with ties upward.
template <unsigned bits>
INGOT_LONG_PRODUCT std::int32_t rounded_product(std::int32_t a, std::int32_t b) {
#if defined(__thumb__) && !defined(__thumb2__)
  const Sum lower = ((times(a, b) >> (bits - 1)) + 1) >> 1U;
  return static_cast<std::int32_t>((static_cast<Sum>(upper_product(a, b)) << (32 - bits)) + lower);
#else
  return static_cast<std::int32_t>((std::int64_t{a} * b + (1 << (bits - 1))) >> bits);
#endif
}

}  // namespace ingot::INGOT_DETAIL

#undef INGOT_LONG_PRODUCT
