#pragma once

// int16 convolution with Helium: a patch through every panel of four filters, 8 depths at a time,
// in 10 instructions for 32 products. Weights widen as they are loaded. The loop is
// tail-predicated, so it reads nothing past a patch.

#include <arm_mve.h>

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/naked.hpp"
#include "ingot/detail/kernels/portable/int16_patches.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// The loop loads these words into r1 to r12 and lr, and the rest from their offsets.
struct ShortGemm {
  const std::int32_t* panels;
  std::byte* output;
  std::uint32_t filters;
  std::uint32_t pixels;
  std::size_t output_step;
  std::size_t patch_bytes;
  /// 0 for Int16 with no boost or zero point; otherwise the bytes of an output.
  std::uint32_t form;
  std::uint32_t depth;
  const std::int16_t* patch;
  std::int32_t half;
  std::int32_t left_shift;
  std::int32_t min;
  std::int32_t max;
  std::int32_t boost;       // 52
  std::int32_t zero_point;  // 56
};

/// r0, r2, r4 and r6 sums, r1 weights, r3 output, r5 filters left, r7 the form, r8 depth, r9 the
/// patch, r10 a half, r11 shift, r12 inputs; q0 inputs, q1 weights, q2 results, q3 multipliers, q4
/// and q5 the bounds, q6 the boost, q7 the zero point.
INGOT_NAKED inline void multiply_wide_patches(const ShortGemm* /*gemm*/) {
  asm(R"(
    push {r4-r11, lr}
    vpush {d8-d15}
    ldrd r1, r2, [r0, #52]
    vdup.32 q6, r1
    vdup.32 q7, r2
    ldm r0, {r1-r12, lr}
    push {r1-r6}
    vdup.32 q4, r12
    vdup.32 q5, lr
1:  ldm sp, {r1, r3, r5}
    b 3f
2:  vstrh.32 q2, [r3], #8
3:  ldm r1!, {r0, r2, r4, r6}
    vldrw.u32 q3, [r1], #16
    mov r12, r9
    dlstp.16 lr, r8
4:  vldrh.u16 q0, [r12], #16
    .irp sum, r0, r2, r4, r6
      vldrb.s16 q1, [r1], #8
      vmlava.s16 \sum, q0, q1
    .endr
    letp lr, 4b
    vmov q2[2], q2[0], r0, r4
    vmov q2[3], q2[1], r2, r6
    cbnz r7, 7f
    vmulh.s32 q2, q2, q3
    vadd.i32 q2, q2, r10
    vshl.s32 q2, r11
    vmax.s32 q2, q2, q4
    vmin.s32 q2, q2, q5
5:  subs r5, #4
    bgt 2b
    adds r5, #4
    vctp.32 r5
    vpst
    vstrht.32 q2, [r3]
6:  ldm sp, {r0-r5}
    add r1, r1, r4
    add r9, r9, r5
    subs r3, #1
    stm sp, {r0-r3}
    bne 1b
    add sp, #24
    vpop {d8-d15}
    pop {r4-r11, pc}
7:  cmp r7, #2
    bhi 8f
    vshl.u32 q2, q2, q6
    vmulh.s32 q2, q2, q3
    vadd.i32 q2, q2, r10
    vshl.s32 q2, r11
    vadd.i32 q2, q2, q7
    vmax.s32 q2, q2, q4
    vmin.s32 q2, q2, q5
    beq 5b
    vctp.32 r5
    vpst
    vstrbt.32 q2, [r3], #4
    b 9f
8:  vctp.32 r5
    vpst
    vstrwt.32 q2, [r3], #16
9:  subs r5, #4
    bgt 3b
    b 6b
  )");
}

struct HeliumPatchLoops {
  using Family = catalogue::HeliumInt16;
  static constexpr std::uint32_t in_place_multiple = 1;
  static constexpr std::uint32_t run = Family::patches.run;

  static std::uint32_t block(std::uint32_t pixels) { return pixels; }

  static INGOT_INLINE void copy(const std::int16_t* from, std::size_t count, std::int16_t* to) {
    for (std::size_t at = 0; at < count; at += run) {
      const mve_pred16_t active = vctp16q(count - at);
      vstrhq_p_s16(to + at, vldrhq_z_s16(from + at, active), active);
    }
  }

  static INGOT_INLINE void widen(const std::int8_t* from, std::size_t count, std::int8_t flip,
                                 std::int16_t* to) {
    const int16x8_t flips = vdupq_n_s16(flip);
    for (std::size_t at = 0; at < count; at += run) {
      const mve_pred16_t active = vctp16q(count - at);
      vstrhq_p_s16(to + at, veorq_s16(vldrbq_z_s16(from + at, active), flips), active);
    }
  }

  static INGOT_INLINE void spread(const WindowRuns runs, const PatchBlock& block, std::size_t pixel,
                                  std::size_t offset) {
    const std::size_t step = block.scratch_step;
    std::int16_t* to = block.scratch + pixel * step + offset;
    const std::int16_t* from = runs.first;
    for (std::size_t index = 0; index < runs.count; ++index, from += runs.step, to += step) {
      for (std::size_t at = 0; at < runs.length; at += run) {
        vstrhq_s16(to + at, vldrhq_s16(from + at));
      }
    }
  }

  static INGOT_INLINE void multiply(const Int16Convolution& job, const PatchBlock& block) {
    const Requantiser16 rule(job.rule());
    const bool is_plain = job.output.type == Type::Int16 && (rule.boost | rule.zero_point) == 0;
    const ShortGemm gemm{block.panels,
                         block.output,
                         job.group_filters(),
                         block.pixels,
                         job.output_step(),
                         2 * block.step,
                         is_plain ? 0 : static_cast<std::uint32_t>(size_of(job.output.type)),
                         job.window.y().size() * job.window.x().size() * job.group_channels(),
                         block.first,
                         rule.half,
                         -rule.shift,
                         rule.min,
                         rule.max,
                         rule.boost,
                         rule.zero_point};
    multiply_wide_patches(&gemm);
  }
};

}  // namespace cortex_m

INGOT_INLINE void convolve(catalogue::HeliumInt16 /*family*/, const Int16Convolution& job,
                           Range rows) {
  PatchConvolution<cortex_m::HeliumPatchLoops>::run(job, rows);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
