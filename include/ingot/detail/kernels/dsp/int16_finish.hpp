#pragma once

// Requantises the sums that the inner loops of int16 convolutions leave in scratch, a panel of two
// filters at a time.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/naked.hpp"
#include "ingot/detail/kernels/portable/int16_filters.hpp"
#include "ingot/detail/kernels/this_build.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// With four pixels, the sums of each take so many bytes of the scratch. One pixel has them all.
inline constexpr std::uint32_t pixel_sum_bytes =
    catalogue::DspInt16::sum_bytes / catalogue::DspInt16::tile_pixels;

/// Whether SSAT or USAT does all of its clamping, and its zero point can join its half.
INGOT_INLINE bool only_saturates(const Requantiser16& rule) {
  // Up to this, any zero point shifted left still adds to the upper half of a product in 32 bits.
  constexpr int most_shift = 14;
  return rule.max == INT16_MAX && (rule.min & INT16_MAX) == 0 &&
         (rule.zero_point == 0 || rule.shift <= most_shift);
}

INGOT_INLINE std::int32_t half_and_zero_point(const Requantiser16& rule) {
  return (2 * rule.zero_point + 1) * rule.half;
}

/// The loop knows its words by their offsets.
struct PairFinish {
  const Sum* sums;                  // r1
  const std::int32_t* multipliers;  // r2
  std::byte* output;                // r3
  std::size_t output_step;          // r4
  std::int32_t half;                // r5
  std::int32_t shift;               // r6
  /// The rule's, twice over; in the plainer forms, unused.
  std::uint32_t min;        // r7
  std::uint32_t max;        // r8
  std::int32_t zero_point;  // r9
  std::int32_t boost;       // r10
  std::size_t panel_bytes;  // 40
  const Sum* sums_end;      // 44; of the first pixel's whole pairs
  std::size_t pixel_bytes;  // 48; from the first pixel's sums to the last's
  /// 0 saturates to Int16, and 1 to its positive half, with the zero point in `half`. 2 and 3
  /// follow the whole rule, to Int16 and to Int8.
  std::uint32_t form;  // 52
};

/// r0 the job, r11 and r12 two sums, lr a multiplier. The two plain forms keep both multipliers, in
/// r7 and r8, and go through four pixels, with r9 the output and r0 the boost.
INGOT_NAKED inline void finish_pairs(const PairFinish* /*finish*/) {
  asm(R"(
    .macro ingot_finish_four saturate, bits, boosts
1:    ldr r7, [r2]
      ldr r8, [r2, #4]
      mov r9, r3
      add r2, r10
      .irp pixel, 0, 1, 2, 3
        ldr r11, [r1, #128 * \pixel]
        ldr r12, [r1, #128 * \pixel + 4]
        .if \boosts
          lsl r11, r11, r0
          lsl r12, r12, r0
        .endif
        smmla r11, r11, r7, r5
        smmla r12, r12, r8, r5
        asr r11, r11, r6
        asr r12, r12, r6
        \saturate r11, #\bits, r11
        \saturate r12, #\bits, r12
        strh r11, [r9]
        strh r12, [r9, #2]
        .if \pixel < 3
          add r9, r4
        .endif
      .endr
      adds r1, #8
      adds r3, #4
      cmp r1, lr
      bne 1b
      pop {r4-r11, pc}
    .endm

    push {r4-r11, lr}
    ldm r0, {r1-r10}
    ldr r11, [r0, #52]
    cmp r11, #1
    bhi 3f
    mov r12, r10
    ldrd r10, lr, [r0, #40]
    mov r0, r12
    beq 2f
    cmp r0, #0
    bne 8f
    ingot_finish_four ssat, 16, 0
8:  ingot_finish_four ssat, 16, 1
2:  cmp r0, #0
    bne 8f
    ingot_finish_four usat, 15, 0
8:  ingot_finish_four usat, 15, 1

    @ Any rule, a pixel at a time, whose sums end at r4. The stack has where they and its output start.
3:  ldr r4, [r0, #44]
4:  push {r1, r3}
    ldr r2, [r0, #4]
5:  ldr r11, [r1], #4
    ldr r12, [r1], #4
    ldr lr, [r2]
    lsl r11, r11, r10
    lsl r12, r12, r10
    smmla r11, r11, lr, r5
    ldr lr, [r2, #4]
    smmla r12, r12, lr, r5
    .irp sum, r11, r12
      asr \sum, \sum, r6
      add \sum, \sum, r9
      ssat \sum, #16, \sum
    .endr
    pkhbt r11, r11, r12, lsl #16
    ssub16 r12, r11, r7
    sel r11, r11, r7
    ssub16 r12, r11, r8
    sel r11, r8, r11
    ldr lr, [r0, #40]
    ldr r12, [r0, #52]
    add r2, lr
    cmp r12, #2
    bne 7f
    str r11, [r3], #4
    cmp r1, r4
    bne 5b
6:  pop {r1, r3}
    ldr r11, [r0]
    ldr r12, [r0, #48]
    ldr lr, [r0, #12]
    add r11, r12
    cmp r1, r11
    add r1, r1, #128
    add r4, r4, #128
    add r3, r3, lr
    bne 4b
    pop {r4-r11, pc}
7:  lsr r12, r11, #16
    strb r11, [r3], #2
    strb r12, [r3, #-1]
    cmp r1, r4
    bne 5b
    b 6b

    .purgem ingot_finish_four
  )");
}
static_assert(pixel_sum_bytes == 128);

/// Stores so many filters of so many pixels, from the first of `panels` on.
INGOT_NOINLINE inline void finish_sums(const Int16Convolution& job, const std::int32_t* panels,
                                       std::uint32_t filters, std::uint32_t pixels,
                                       std::byte* output) {
  const Requantiser16 rule(*job.requantise);
  const auto* sums = reinterpret_cast<const Sum*>(job.scratch.data());
  const std::size_t words = 4 + job.packing.segments() * job.packing.segment_depth() / 2;
  const std::size_t output_step = job.output_step();
  const bool is_wide = job.output.type == Type::Int16;
  const bool is_plain = pixels == 4 && only_saturates(rule);
  const auto twice = [](std::int32_t value)
                         INGOT_LAMBDA { return static_cast<std::uint16_t>(value) * 0x10001U; };
  const PairFinish finish{sums,
                          panels + 2,
                          output,
                          output_step,
                          is_plain ? half_and_zero_point(rule) : rule.half,
                          rule.shift,
                          twice(rule.min),
                          twice(rule.max),
                          rule.zero_point,
                          rule.boost,
                          words * sizeof(Sum),
                          sums + filters / 2 * 2,
                          (pixels - 1) * pixel_sum_bytes,
                          (is_plain ? 0U : 2U) + ((is_plain ? rule.min == 0 : !is_wide) ? 1U : 0U)};
  if (filters > 1) {
    finish_pairs(&finish);
  }
  for (std::size_t pixel = 0; filters % 2 != 0 && pixel < pixels; ++pixel) {
    job.store(output + pixel * output_step, filters - 1,
              rule(finish.sums_end[pixel * (pixel_sum_bytes / sizeof(Sum))],
                   finish.multipliers[filters / 2 * words]));
  }
}

}  // namespace cortex_m
}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
