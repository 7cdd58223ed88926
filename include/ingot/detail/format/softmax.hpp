#pragma once

// The weights of an int8 softmax, whether a plan holds them in a table or only their ratio.

#include <cstdint>

#include "ingot/detail/config/build.hpp"

namespace ingot::INGOT_DETAIL {

/// `ratio` to the power of `below`. The ratio has 32 bits of fraction, and the result has 24.
inline std::uint32_t softmax_weight(std::uint32_t ratio, std::uint32_t below) {
  const auto product = [](std::uint32_t a, std::uint32_t b) {
    return static_cast<std::uint32_t>(std::uint64_t{a} * b >> 32U);
  };
  std::uint32_t power = 1U << 31U;
  for (; below != 0; below >>= 1U, ratio = product(ratio, ratio)) {
    if ((below & 1U) != 0) {
      power = product(power, ratio);
    }
  }
  return (power + (1U << 6U)) >> 7U;
}

}  // namespace ingot::INGOT_DETAIL
