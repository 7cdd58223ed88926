#pragma once

// Blends down a frame's rows, for portable/frame_row.hpp. Each load widens eight bytes, and two
// vectors of sums share a weight.

#include <arm_mve.h>

#include <cstdint>

#include "ingot/detail/kernels/portable/frame_tiles.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

INGOT_INLINE void blend_vectors(const RowTaps taps, std::uint32_t bytes, std::uint8_t* to) {
  const uint16x8_t rounding = vdupq_n_u16(blend_one / 2);
  std::uint32_t at = 0;
  for (; at + 16 <= bytes; at += 16) {
    uint16x8_t low = rounding;
    uint16x8_t high = rounding;
    for (std::uint32_t tap = 0; tap < taps.count; ++tap) {
      const std::uint8_t* from = taps.first + tap * taps.row_stride + at;
      low = vmlaq_n_u16(low, vldrbq_u16(from), taps.weights[tap]);
      high = vmlaq_n_u16(high, vldrbq_u16(from + 8), taps.weights[tap]);
    }
    vstrbq_u16(to + at, vshrq_n_u16(low, blend_bits));
    vstrbq_u16(to + at + 8, vshrq_n_u16(high, blend_bits));
  }
  for (; at < bytes; at += 8) {
    const mve_pred16_t inside = vctp16q(bytes - at);
    uint16x8_t sums = rounding;
    for (std::uint32_t tap = 0; tap < taps.count; ++tap) {
      sums = vmlaq_n_u16(sums, vldrbq_z_u16(taps.first + tap * taps.row_stride + at, inside),
                         taps.weights[tap]);
    }
    vstrbq_p_u16(to + at, vshrq_n_u16(sums, blend_bits), inside);
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
