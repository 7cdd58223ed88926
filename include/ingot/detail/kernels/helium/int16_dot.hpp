#pragma once

#include <arm_mve.h>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/portable/int16_dot.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// One instruction adds eight products to a 64-bit sum.
template <bool has_bytes>
INGOT_INLINE std::int64_t dot_product(AnyInt16 /*family*/, const std::int16_t* a,
                                      const std::int16_t* b, std::size_t length) {
  std::int64_t total = 0;
  for (std::size_t index = 0; index < length; index += 8) {
    total = vmlaldavaq_s16(total, vldrhq_s16(a + index), vldrhq_s16(b + index));
  }
  return total;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
