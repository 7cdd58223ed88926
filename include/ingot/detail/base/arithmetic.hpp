#pragma once

// Arithmetic on sizes that a damaged plan cannot make overflow.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/config/attributes.hpp"

namespace ingot::INGOT_DETAIL {

/// No tensor and no arena is larger, so that offsets fit 32 bits with their sign.
inline constexpr std::uint32_t max_bytes = 0x7FFFFFFF;

inline std::uint32_t bounded_product(std::uint32_t a, std::uint32_t b) {
  const std::uint64_t wide = std::uint64_t{a} * b;
  return wide > max_bytes ? max_bytes + 1 : static_cast<std::uint32_t>(wide);
}

/// Multiplies sizes; any product beyond `max_bytes` becomes `max_bytes + 1`, which nothing fits.
template <std::size_t count>
INGOT_INLINE std::uint32_t checked_product(const std::uint32_t (&factors)[count]) {
  std::uint32_t result = bounded_product(factors[0], factors[1]);
  INGOT_UNROLL
  for (std::size_t index = 2; index < count; ++index) {
    result = bounded_product(result, factors[index]);
  }
  return result;
}

inline bool fits(std::uint64_t offset, std::uint64_t bytes, std::uint32_t space) {
  return offset + bytes <= space;
}

inline std::uint32_t divide_up(std::uint32_t count, std::uint32_t group) {
  return count / group + (count % group == 0 ? 0 : 1);
}

/// By 32-bit divisions, each of which finds about 15 bits. `divisor` is not 0.
inline std::uint64_t long_division(std::uint64_t dividend, std::uint64_t divisor) {
  const int dropped = std::max(48 - __builtin_clzll(divisor), 0);
  // Rounded up, so that no part of the quotient is too large.
  const std::uint32_t leading = static_cast<std::uint32_t>((divisor - 1) >> dropped) + 1;
  std::uint64_t quotient = 0;
  while (dividend >= divisor) {
    const int shift = std::max(32 - __builtin_clzll(dividend), dropped);
    const std::uint32_t digit = static_cast<std::uint32_t>(dividend >> shift) / leading;
    const std::uint64_t part = std::uint64_t{digit == 0 ? 1 : digit} << (shift - dropped);
    dividend -= part * divisor;
    quotient += part;
  }
  return quotient;
}

/// A 32-bit core would link a library routine that is several times larger.
inline std::uint64_t wide_quotient(std::uint64_t dividend, std::uint64_t divisor) {
  return sizeof(std::size_t) < sizeof dividend ? long_division(dividend, divisor)
                                               : dividend / divisor;
}

/// Rounded down. Newton's method finds the upper half of it, and one more division the lower.
inline std::uint32_t whole_root(std::uint64_t square) {
  if (square == 0) {
    return 0;
  }
  const int spare = __builtin_clzll(square) / 2;
  const std::uint64_t full = square << (2 * spare);
  const auto upper = static_cast<std::uint32_t>(full >> 32U);
  // A tangent, so no estimate is too small; after two rounds it is at most 1 too large.
  std::uint32_t leading = upper / 0x16A0A + 0x5A83;
  leading = (leading + upper / leading) / 2;
  leading = (leading + upper / leading) / 2;
  leading -= leading >> 16U;
  leading -= leading * leading > upper ? 1 : 0;
  const std::uint32_t rest =
      (upper - leading * leading) << 15U | static_cast<std::uint32_t>(full) >> 17U;
  const std::uint32_t trailing = rest / leading;
  std::uint32_t root = (leading << 16U) + trailing - (trailing >> 16U);
  root -= std::uint64_t{root} * root > full ? 1 : 0;
  return root >> spare;
}

constexpr std::uint32_t padded_to(std::uint32_t count, std::uint32_t group) {
  return (count + group - 1) / group * group;
}

}  // namespace ingot::INGOT_DETAIL
