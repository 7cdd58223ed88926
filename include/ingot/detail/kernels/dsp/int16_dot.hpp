#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/dsp/instructions.hpp"
#include "ingot/detail/kernels/portable/int16_dot.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// One instruction adds two products to a 64-bit sum.
template <bool has_bytes>
INGOT_INLINE std::int64_t dot_product(AnyInt16 /*family*/, const std::int16_t* a,
                                      const std::int16_t* b, std::size_t length) {
  constexpr std::size_t burst = catalogue::ProductLines::burst;
  const auto pair_at = [](const std::int16_t* values) INGOT_LAMBDA {
    return cortex_m::load_word(reinterpret_cast<const std::int8_t*>(values));
  };
  std::int64_t total = 0;
  for (const std::int16_t* const end = a + length; a != end; a += burst, b += burst) {
    INGOT_UNROLL
    for (std::size_t index = 0; index < burst; index += 2) {
      asm("smlald %Q0, %R0, %1, %2"
          : "+r"(total)
          : "r"(pair_at(a + index)), "r"(pair_at(b + index)));
    }
  }
  return total;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
