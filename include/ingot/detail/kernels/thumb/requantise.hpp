#pragma once

#include <cstdint>

#include "ingot/detail/format/requantise.hpp"
#include "ingot/detail/kernels/isa.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// The upper half of a product. A Cortex-M0 multiplies only 32 bits, so this takes four partial
/// products, none of whose sums overflows.
INGOT_INLINE std::int32_t upper_product(std::int32_t a, std::int32_t b) {
#if defined(__thumb2__)
  return static_cast<std::int32_t>((std::int64_t{a} * b) >> 32);
#else
  const std::int32_t a_low = static_cast<std::uint16_t>(a);
  const std::int32_t b_low = static_cast<std::uint16_t>(b);
  const std::int32_t first =
      (a >> 16) * b_low + static_cast<std::int32_t>(times(a_low, b_low) >> 16U);
  const std::int32_t second = a_low * (b >> 16) + static_cast<std::uint16_t>(first);
  return (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16);
#endif
}

/// What `Requantiser` gives for a sum that has had its boost.
INGOT_INLINE std::int8_t requantise_boosted(Sum sum, std::int32_t multiplier, std::int32_t offset,
                                            std::int32_t shift, std::int32_t min,
                                            std::int32_t max) {
  const std::int32_t upper = upper_product(static_cast<std::int32_t>(sum), multiplier);
  const std::int32_t rounded = (upper + offset) >> shift;
  return static_cast<std::int8_t>(rounded < min ? min : (rounded > max ? max : rounded));
}

}  // namespace cortex_m
}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
