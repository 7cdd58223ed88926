#pragma once

// int16 convolution with the DSP extension. The inner loops are those of int8, whose patches have
// 16 bits anyway. They leave their sums in scratch, for as many filters at a time as fit there.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/dsp/instructions.hpp"
#include "ingot/detail/kernels/dsp/int16_finish.hpp"
#include "ingot/detail/kernels/dsp/int8_gemm.hpp"
#include "ingot/detail/kernels/portable/int16_patches.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// Interleaves so many pairs of four runs, which are `step` bytes apart.
INGOT_NAKED inline void interleave_four(const std::int16_t* /*from*/, std::size_t /*step*/,
                                        std::uint32_t /*pairs*/, std::int16_t* /*to*/) {
  asm(R"(
    push {r4-r7, lr}
    add r12, r1, r1, lsl #1
    add lr, r3, r2, lsl #4
1:  ldr r5, [r0, r1]
    ldr r6, [r0, r1, lsl #1]
    ldr r7, [r0, r12]
    ldr r4, [r0], #4
    stm r3!, {r4-r7}
    cmp r3, lr
    bne 1b
    pop {r4-r7, pc}
  )");
}

struct DspPatchLoops {
  using Family = catalogue::DspInt16;
  static constexpr std::uint32_t in_place_multiple = 0;
  static constexpr std::uint32_t tile = Family::tile_pixels;

  static std::uint32_t block(std::uint32_t pixels) { return pixels < tile ? 1 : tile; }

  static INGOT_INLINE void copy(const std::int16_t* from, std::size_t count, std::int16_t* to) {
    copy_pairs(from, count / 2, to, 2);
    to[count - 1] = from[count - 1];
  }

  static INGOT_INLINE void widen(const std::int8_t* from, std::size_t count, std::int8_t flip,
                                 std::int16_t* to) {
    const std::uint32_t flips = static_cast<std::uint8_t>(flip) * 0x01010101U;
    for (const std::int8_t* const last = from + count / 4 * 4; from != last; from += 4, to += 4) {
      store_widened(load_word(from) ^ flips, to);
    }
    PlainCopies::widen(from, count % 4, flip, to);
  }

  /// The pairs of a block of four are interleaved.
  static INGOT_INLINE void spread(const WindowRuns& runs, const PatchBlock& block,
                                  std::size_t pixel, std::size_t offset) {
    const std::uint32_t pairs = (runs.length + 1) / 2;
    std::int16_t* to = block.scratch + offset * block.pixels + 2 * pixel;
    if (runs.count == tile) {
      interleave_four(runs.first, 2 * runs.step, pairs, to);
      return;
    }
    for (std::size_t index = 0; index < runs.count; ++index) {
      copy_pairs(runs.first + index * runs.step, pairs, to + 2 * index, 2 * block.pixels);
    }
  }

  static INGOT_INLINE void multiply(const Int16Convolution& job, const PatchBlock& block) {
    const std::uint32_t pairs = block.scratch_step / 2;
    const std::uint32_t pixels = block.pixels;
    const bool requantises = job.requantise != nullptr;
    const std::uint32_t most = Family::sum_bytes / sizeof(Sum) / (pixels == 1 ? 1 : tile);
    PairGemm gemm;
    gemm.panels = block.panels;
    gemm.boost = keeps_sums;
    gemm.output_step = requantises ? pixel_sum_bytes : job.output_step();
    gemm.patches = reinterpret_cast<const std::uint32_t*>(block.scratch);
    gemm.patches_end = gemm.patches + pixels * pairs;
    std::byte* output = block.output;
    for (std::uint32_t left = job.group_filters();;) {
      const std::uint32_t filters = requantises ? std::min(left, most) : left;
      gemm.output = reinterpret_cast<std::int8_t*>(requantises ? job.scratch.data() : output);
      gemm.output_end = gemm.output + filters * sizeof(Sum);
      pixels == 1 ? multiply_one(&gemm) : multiply_fours(&gemm, nullptr, keep_patches, 1);
      if (requantises) {
        finish_sums(job, gemm.panels, filters, pixels, output);
      }
      left -= filters;
      if (left == 0) {
        return;
      }
      gemm.panels += most / 2 * (4 + pairs);
      output += job.output.type == Type::Int16 ? 2 * most : most;
    }
  }

 private:
  /// They need no widening.
  static void keep_patches() {}

  /// At any alignment. The step is in values.
  static INGOT_NOINLINE void copy_pairs(const std::int16_t* from, std::size_t pairs,
                                        std::int16_t* to, std::size_t step) {
    const auto* source = reinterpret_cast<const std::int8_t*>(from);
    const std::int8_t* const end = source + 4 * pairs;
    if (pairs % 2 != 0) {
      const std::uint32_t pair = load_word(source);
      std::memcpy(to, &pair, sizeof pair);
      source += 4;
      to += step;
    }
    if (source == end) {
      return;
    }
    do {
      const std::uint32_t first = load_word(source);
      const std::uint32_t second = load_word(source + 4);
      source += 8;
      std::memcpy(to, &first, sizeof first);
      std::memcpy(to + step, &second, sizeof second);
      to += 2 * step;
    } while (source != end);
  }
};

}  // namespace cortex_m

INGOT_INLINE void convolve(catalogue::DspInt16 /*family*/, const Int16Convolution& job,
                           Range rows) {
  PatchConvolution<cortex_m::DspPatchLoops>::run(job, rows);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
