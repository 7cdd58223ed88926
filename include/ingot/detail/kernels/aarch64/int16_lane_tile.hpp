#pragma once

// The tile of neon/int16_lane_products.hpp on AArch64, 8 pixels x 8 filters, in 77 cycles of a
// Cortex-A53 for 256 products. There a vector load takes a cycle of its own, so every other pixel's
// inputs come through a general register, to be moved beside the next load.
//
//   v0 to v3 two pairs of pixels' inputs    v4 to v7 four depths of weights    x4 an odd pixel
//   x9 weights    x10 and x11 the first and the fifth pixel

#include <arm_neon.h>

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/neon/int16_filter_lanes.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

// clang-format off
#define INGOT_PIXEL(pixel, inputs, weights, lane)                                     \
  "smlal %[low" #pixel "].4s, " #weights ".4h, " #inputs ".h[" #lane "]\n"            \
  "smlal2 %[high" #pixel "].4s, " #weights ".8h, " #inputs ".h[" #lane "]\n"
/// Two pixels, with an instruction beside their first products and two between the later ones.
#define INGOT_TWO_PIXELS(a, b, first, second, beside, between)                        \
  INGOT_PIXEL(a, first, v4, 0) beside INGOT_PIXEL(b, second, v4, 0)                   \
  INGOT_PIXEL(a, first, v5, 1) INGOT_PIXEL(b, second, v5, 1) between                  \
  INGOT_PIXEL(a, first, v6, 2) INGOT_PIXEL(b, second, v6, 2)                          \
  INGOT_PIXEL(a, first, v7, 3) INGOT_PIXEL(b, second, v7, 3)
#define INGOT_START(pixel) "mov %[low" #pixel "].16b, v0.16b\nmov %[high" #pixel "].16b, v1.16b\n"
#define INGOT_SUMS(pixel) [low##pixel] "=&w"(sums[pixel].low), [high##pixel] "=&w"(sums[pixel].high)

INGOT_INLINE void multiply_eight_patches(const std::int16_t* patches, std::size_t step,
                                         const std::int8_t* weights, std::size_t depth,
                                         const std::int32_t* bias, FilterLanes::Totals (&sums)[8]) {
  __asm__(
      "ldp q0, q1, [%[bias]]\n"
      "mov x9, %[weights]\n"
      "mov x10, %[patches]\n"
      "add x11, %[patches], %[one], lsl 2\n"
      INGOT_START(0) INGOT_START(1) INGOT_START(2) INGOT_START(3)
      INGOT_START(4) INGOT_START(5) INGOT_START(6) INGOT_START(7)
      "1:\n"
      "ld4 {v4.8b, v5.8b, v6.8b, v7.8b}, [x9]\n"
      "ldr d0, [x10]\n"
      "add x9, x9, 64\n"
      "ldr d1, [x10, %[one]]\n"
      "sxtl v4.8h, v4.8b\n"
      "prfm pldl1keep, [x9, 384]\n"
      "sxtl v5.8h, v5.8b\n"
      "sxtl v6.8h, v6.8b\n"
      "sxtl v7.8h, v7.8b\n"
      INGOT_TWO_PIXELS(0, 1, v0, v1, "ldr x4, [x10, %[three]]\n", "ldr d2, [x10, %[two]]\nfmov d3, x4\n")
      "add x10, x10, 8\n"
      INGOT_TWO_PIXELS(2, 3, v2, v3, "ldr x4, [x11, %[one]]\n", "ldr d0, [x11]\nfmov d1, x4\n")
      "cmp x10, %[end]\n"
      INGOT_TWO_PIXELS(4, 5, v0, v1, "ldr x4, [x11, %[three]]\n", "ldr d2, [x11, %[two]]\nfmov d3, x4\n")
      "add x11, x11, 8\n"
      INGOT_TWO_PIXELS(6, 7, v2, v3, "", "")
      "b.ne 1b\n"
      : INGOT_SUMS(0), INGOT_SUMS(1), INGOT_SUMS(2), INGOT_SUMS(3), INGOT_SUMS(4), INGOT_SUMS(5),
        INGOT_SUMS(6), INGOT_SUMS(7)
      : [patches] "r"(patches), [end] "r"(patches + depth), [one] "r"(2 * step), [two] "r"(4 * step),
        [three] "r"(6 * step), [weights] "r"(weights), [bias] "r"(bias)
      : "cc", "memory", "x4", "x9", "x10", "x11", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7");
}
#undef INGOT_PIXEL
#undef INGOT_TWO_PIXELS
#undef INGOT_START
#undef INGOT_SUMS
// clang-format on

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
