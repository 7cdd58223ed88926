#pragma once

// int16 depthwise convolution with the DSP extension: four pixels of two channels, in 20 cycles for
// a tap's 8 products. A word of weights is two taps of both channels, so SXTB16 yields one tap's.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/naked.hpp"
#include "ingot/detail/kernels/dsp/int16_depthwise_3x3.hpp"
#include "ingot/detail/kernels/dsp/int16_finish.hpp"
#include "ingot/detail/kernels/portable/int16_taps.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// The loop copies this to the stack, and knows its words by their offsets.
struct PairTaps {
  const std::byte* const* table;  // 0
  /// Where the table's whole groups of eight taps end, then its pairs, and then all of it.
  const std::byte* const* eights_end;  // 4
  const std::byte* const* pairs_end;   // 8
  const std::byte* const* end;         // 12
  Sum* sums;                           // 16
  const Sum* sums_end;                 // 20
  const std::int32_t* panels;          // 24
  std::size_t offset;                  // 28
  std::uint32_t reads_bytes;           // 32
};

/// r0 table, r1 weights, r2 offset, r3 a tap's weights, r4 and r5 two pixels' inputs, r6 to r12 and
/// lr the sums, a pixel's two side by side.
INGOT_NAKED inline void add_pair_taps(const PairTaps* /*taps*/) {
  asm(R"(
    .macro ingot_two_pixels bytes, a, b, c, d, turn=none
      ldr r4, [r0], #4
      ldr r5, [r0], #4
      .if \bytes == 2
        ldr r4, [r4, r2]
        ldr r5, [r5, r2]
      .else
        ldrh r4, [r4, r2]
        ldrh r5, [r5, r2]
        .irp pair, r4, r5
          orr \pair, \pair, \pair, lsl #8
          sxtb16 \pair, \pair
        .endr
      .endif
      .ifnc \turn, none
        sxtb16 r3, r3, ror #\turn
      .endif
      smlabb \a, r4, r3, \a
      smlatt \b, r4, r3, \b
      smlabb \c, r5, r3, \c
      smlatt \d, r5, r3, \d
    .endm
    .macro ingot_tap bytes, turn, advances
      .if \advances
        ldr r3, [r1], #4
      .else
        ldr r3, [r1]
      .endif
      ingot_two_pixels \bytes, r6, r7, r8, r9, \turn
      ingot_two_pixels \bytes, r10, r11, r12, lr
    .endm
    .macro ingot_until end, condition, label
      ldr r3, [sp, #\end]
      cmp r0, r3
      b\condition \label
    .endm
    .macro ingot_pair_taps bytes
1:    ldr r6, [r1]
      ldr r7, [r1, #4]
      ldr r0, [sp]
      adds r1, #16
      mov r8, r6
      mov r9, r7
      mov r10, r6
      mov r11, r7
      mov r12, r6
      mov lr, r7
      .if \bytes == 2
        ingot_until 4, eq, 3f
2:      .rept 4
          ingot_tap 2, 0, 0
          ingot_tap 2, 8, 1
        .endr
        ingot_until 4, ne, 2b
      .endif
3:    ingot_until 8, eq, 5f
4:    ingot_tap \bytes, 0, 0
      ingot_tap \bytes, 8, 1
      ingot_until 8, ne, 4b
5:    ingot_until 12, eq, 6f
      ingot_tap \bytes, 0, 1
6:    ldr r0, [sp, #16]
      ldr r3, [sp, #20]
      str r6, [r0]
      str r7, [r0, #4]
      str r8, [r0, #128]
      str r9, [r0, #132]
      str r10, [r0, #256]
      str r11, [r0, #260]
      str r12, [r0, #384]
      str lr, [r0, #388]
      adds r0, #8
      adds r2, #2 * \bytes
      str r0, [sp, #16]
      cmp r0, r3
      bne 1b
      add sp, #28
      pop {r4-r11, pc}
    .endm

    push {r4-r11, lr}
    ldm r0, {r3-r11}
    push {r3-r9}
    mov r1, r9
    mov r2, r10
    cmp r11, #0
    bne 7f
    ingot_pair_taps 2
7:  ingot_pair_taps 1

    .purgem ingot_two_pixels
    .purgem ingot_tap
    .purgem ingot_until
    .purgem ingot_pair_taps
  )");
}

inline void add_taps_in_pairs(const Int16Convolution& job, const TapTile& tile) {
  using Family = catalogue::DspInt16;
  constexpr std::uint32_t pixels = Family::taps.pixels;
  constexpr std::uint32_t most = pixel_sum_bytes / sizeof(Sum);
  const std::uint32_t taps = job.window.y().size() * job.window.x().size();
  const std::uint32_t paired = job.output.channels / 2 * 2;
  const bool reads_bytes = job.input.type != Type::Int16;
  PairTaps pairs{tile.table,
                 tile.table + taps / 8 * 8 * pixels,
                 tile.table + taps / 2 * 2 * pixels,
                 tile.table + taps * pixels,
                 reinterpret_cast<Sum*>(job.scratch.data()),
                 nullptr,
                 nullptr,
                 0,
                 reads_bytes ? 1U : 0U};
  for (std::uint32_t first = 0; first < paired; first += most) {
    const std::uint32_t channels = std::min(most, paired - first);
    pairs.sums_end = pairs.sums + channels;
    pairs.panels = job.panels + first / 2 * (4 + (taps + 1) / 2);
    pairs.offset = tile.offset + (reads_bytes ? first : 2 * first);
    add_pair_taps(&pairs);
    finish_sums(job, pairs.panels, channels, tile.pixels,
                tile.output + (job.output.type == Type::Int16 ? 2 * first : first));
  }
  if (paired != job.output.channels) {
    reads_bytes ? add_taps_plainly<Family, std::int8_t>(job, tile, paired)
                : add_taps_plainly<Family, std::int16_t>(job, tile, paired);
  }
}

}  // namespace cortex_m

INGOT_INLINE void convolve_depthwise(catalogue::DspInt16 /*family*/, const Int16Convolution& job,
                                     Range rows) {
  cortex_m::PairStreams::takes(job)
      ? cortex_m::PairStreams::run(job, rows)
      : TapTables<catalogue::DspInt16>::run(job, rows, cortex_m::add_taps_in_pairs);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
