#pragma once

// Convolution on cores with neither the DSP extension nor Helium: one patch through four filters,
// in 15 instructions for 4 products. The loop is in assembly because compilers do not keep sums in
// the high registers of a Cortex-M0.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/im2col_conv.hpp"
#include "ingot/detail/kernels/cortex_m/naked.hpp"
#include "ingot/detail/kernels/thumb/four_sums.hpp"
#include "ingot/detail/kernels/thumb/requantise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// Gives the four sums of a panel. r0 and r4 to r6 the filters' ends, r1 the patch's, r2 counts up
/// to 0.
INGOT_NAKED inline void multiply_panel(const std::int32_t* /*panel*/, const std::int8_t* /*patch*/,
                                       std::uint32_t /*depth*/, Sum* /*sums*/) {
  asm(INGOT_OPEN_FOUR_SUMS(r0) R"(
    adds r0, r0, r2
    adds r4, r0, r2
    adds r5, r4, r2
    adds r6, r5, r2
    adds r1, r1, r2
    rsbs r2, r2, #0
1:  ldrsb r3, [r1, r2]
  )" INGOT_ADD_FOUR_PRODUCTS(r0) R"(
    adds r2, #1
    bne 1b
  )" INGOT_RETURN_FOUR_SUMS);
}

template <bool may_keep_sums>
struct ThumbLoops {
  INGOT_NOINLINE static void multiply(const ByteGemm& gemm) {
    for (std::uint32_t pixel = 0; pixel < gemm.pixels; ++pixel) {
      const std::int8_t* patch = gemm.patches + pixel * gemm.patch_step;
      std::int8_t* output = gemm.output + pixel * gemm.output_step;
      const std::int32_t* panel = gemm.panels;
      for (std::uint32_t left = gemm.filters; left != 0;) {
        Sum sums[filters];
        multiply_panel(panel, patch, gemm.depth, sums);
        const std::uint32_t count = left < filters ? left : filters;
        output = store(gemm, sums, panel + filters, count, output);
        panel += 2 * filters + gemm.depth;
        left -= count;
      }
    }
  }

  /// Copies so many runs of bytes.
  INGOT_NOINLINE static void copy(const std::int8_t* from, std::size_t from_step,
                                  std::uint32_t length, std::uint32_t count, std::int8_t* to,
                                  std::size_t to_step) {
    for (; count != 0; --count, from += from_step, to += to_step) {
      copy_bytes(from, 1, length, 0, to);
    }
  }

 private:
  static constexpr std::uint32_t filters = catalogue::ThumbInt8::filters;

  INGOT_NOINLINE static std::int8_t* store(const ByteGemm& gemm, const Sum* sums,
                                           const std::int32_t* multipliers, std::uint32_t count,
                                           std::int8_t* output) {
    if (may_keep_sums && gemm.boost == keeps_sums) {
      std::copy_n(sums, count, reinterpret_cast<Sum*>(output));
      return output + count * sizeof(Sum);
    }
    const std::int8_t* const end = output + count;
    do {
      *output++ = requantise_boosted(*sums++ << gemm.boost, *multipliers++, gemm.offset,
                                     -gemm.left_shift, gemm.min, gemm.max);
    } while (output != end);
    return output;
  }
};

}  // namespace cortex_m

template <Variants variants>
INGOT_INLINE void convolve(Pruned<catalogue::ThumbInt8, variants> /*family*/,
                           const Int8Convolution& job, Range rows) {
  cortex_m::convolve_by_im2col<cortex_m::ThumbLoops<has_any(variants, variant::sums)>, variants>(
      job, rows);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
