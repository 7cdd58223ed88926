#pragma once

// Depthwise convolution whose window is one row or one column, as along time, on rows too short to
// repay the making of cells. It multiplies four channels of each tap where they lie.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/naked.hpp"
#include "ingot/detail/kernels/cortex_m/strips.hpp"
#include "ingot/detail/kernels/dsp/instructions.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// One output pixel. The loop copies this to the stack, and knows its words by their offsets.
struct LineLoop {
  std::uint32_t boost;            // 0
  std::int32_t offset;            // 4
  std::int32_t shift;             // 8
  std::int8_t* output;            // 12
  const std::int8_t* output_end;  // 16
  std::size_t weight_bytes;       // 20; of a panel
  /// In bytes from the first, as are the steps from tap to tap.
  std::size_t last_weights;     // 24
  const std::int8_t* last_tap;  // 28
  const std::int32_t* panel;    // 32
  std::size_t input_step;       // 36
  std::size_t weight_step;      // 40
};

/// It goes from the last tap to the first, so that one subtraction both moves along the weights and
/// ends the loop. r0 tap, r1 offset of its weights, r2 to r5 sums, r6 to r9 pairs of inputs and
/// weights, r10 the panel's weights, r11 and r12 the steps, lr the next four channels' last tap.
INGOT_NAKED inline void multiply_line(const LineLoop* /*loop*/) {
  asm(R"(
    push {r4-r11, lr}
    ldm r0, {r2-r12}
    push {r2-r8}
    mov r1, r8
    mov lr, r9
1:  ldm r10, {r2-r5}
    add r10, r10, #32
    mov r0, lr
    add lr, lr, #4
2:  ldr r7, [r0]
    ldr r9, [r10, r1]
    sub r0, r0, r11
    sxtb16 r6, r7
    sxtb16 r8, r9
    sxtb16 r7, r7, ror #8
    sxtb16 r9, r9, ror #8
    smlabb r2, r6, r8, r2
    smlabb r3, r7, r9, r3
    smlatt r4, r6, r8, r4
    smlatt r5, r7, r9, r5
    subs r1, r1, r12
    bhs 2b
    sub r10, r10, #16
    ldm sp, {r6-r9}
    .irp sum, r2, r3, r4, r5
      ldr r0, [r10], #4
      lsl \sum, \sum, r6
      smmla \sum, \sum, r0, r7
      asr \sum, \sum, r8
      ssat \sum, #8, \sum
      strb \sum, [r9], #1
    .endr
    str r9, [sp, #12]
    ldr r6, [sp, #16]
    ldr r7, [sp, #20]
    ldr r1, [sp, #24]
    add r10, r10, r7
    cmp r9, r6
    bne 1b
    add sp, #28
    pop {r4-r11, pc}
  )");
}

INGOT_NOINLINE inline void convolve_lines(const Int8Convolution& job, Range rows) {
  const Axis& down = job.window.y();
  const Axis& across = job.window.x();
  const bool is_column = across.size() == 1;
  const std::size_t weight_step = strip_lanes * (is_column ? 1 : job.packing.segment_depth());
  const Requantiser requantise(*job.requantise);
  LineLoop loop{static_cast<std::uint32_t>(requantise.boost),
                requantise.offset,
                requantise.shift,
                nullptr,
                nullptr,
                std::size_t{strip_lanes} * job.packing.segments() * job.packing.segment_depth(),
                (tap_count(job.window) - 1) * weight_step,
                nullptr,
                job.panels,
                is_column ? down.dilation() * job.input.row_stride
                          : std::size_t{across.dilation()} * job.input.pixel_stride,
                weight_step};
  for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
    for (std::uint32_t x = 0; x < job.output.width; ++x) {
      loop.last_tap = job.input.pixel<std::int8_t>(position(down, y, down.size() - 1),
                                                   position(across, x, across.size() - 1));
      loop.output = job.output.pixel<std::int8_t>(y, x);
      loop.output_end = loop.output + job.output.channels;
      multiply_line(&loop);
      if (is_narrow(requantise)) {
        narrow(requantise, loop.output, job.output.channels, 1, 0);
      }
    }
  }
}

}  // namespace cortex_m
}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
