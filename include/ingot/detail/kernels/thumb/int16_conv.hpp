#pragma once

// int16 convolutions without the DSP extension: one patch through four filters, and
// four pixels of one channel.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/naked.hpp"
#include "ingot/detail/kernels/portable/int16_patches.hpp"
#include "ingot/detail/kernels/portable/int16_taps.hpp"
#include "ingot/detail/kernels/portable/long_products.hpp"
#include "ingot/detail/kernels/thumb/four_sums.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// Gives the four sums of a panel, in which each word of weights is one depth of the four filters.
/// r0 the patch, r1 and r4 to r6 the filters' ends, r2 counts up to 0.
INGOT_NAKED inline void sum_panel(const std::int16_t* /*patch*/, const std::int32_t* /*panel*/,
                                  std::uint32_t /*depth*/, Sum* /*sums*/) {
  asm(INGOT_OPEN_FOUR_SUMS(r1) R"(
    lsls r2, r2, #2
    adds r1, r1, r2
    adds r4, r1, #1
    adds r5, r1, #2
    adds r6, r1, #3
    rsbs r2, r2, #0
1:  ldrh r3, [r0]
    sxth r3, r3
    adds r0, #2
  )" INGOT_ADD_FOUR_PRODUCTS(r1) R"(
    adds r2, #4
    bne 1b
  )" INGOT_RETURN_FOUR_SUMS);
}

struct ThumbPatchLoops : PlainCopies {
  using Family = catalogue::ThumbInt16;
  static constexpr std::uint32_t in_place_multiple = 1;
  static constexpr std::uint32_t tile = Family::patches.tile;

  static INGOT_INLINE void spread(const WindowRuns& runs, const PatchBlock& block,
                                  std::size_t pixel, std::size_t offset) {
    for (std::size_t index = 0; index < runs.count; ++index) {
      copy(runs.first + index * runs.step, runs.length,
           block.scratch + (pixel + index) * block.scratch_step + offset);
    }
  }

  static INGOT_NOINLINE void multiply(const Int16Convolution& job, const PatchBlock& block) {
    const std::uint32_t depth = job.packing.segment_depth();
    const std::uint32_t filters = job.group_filters();
    const std::size_t output_step = job.output_step();
    const Requantiser16 rule(job.rule());
    for (std::size_t pixel = 0; pixel < block.pixels; ++pixel) {
      std::byte* output = block.output + pixel * output_step;
      const std::int16_t* patch = block.first + pixel * block.step;
      const std::int32_t* panel = block.panels;
      for (std::uint32_t first = 0; first < filters; first += tile, panel += 2 * tile + depth) {
        if (job.requantise == nullptr && filters - first >= tile) {
          sum_panel(patch, panel, depth, reinterpret_cast<Sum*>(output) + first);
          continue;
        }
        Sum sums[tile];
        sum_panel(patch, panel, depth, sums);
        for (std::uint32_t column = 0; column < std::min(tile, filters - first); ++column) {
          if (job.requantise == nullptr) {
            reinterpret_cast<Sum*>(output)[first + column] = sums[column];
          } else {
            job.store(output, first + column,
                      requantised_sum(sums[column], panel[tile + column], rule));
          }
        }
      }
    }
  }
};

template <class Input>
void add_all_taps(const Int16Convolution& job, const TapTile& tile) {
  add_taps_plainly<catalogue::ThumbInt16, Input>(job, tile, 0);
}

}  // namespace cortex_m

INGOT_INLINE void convolve(catalogue::ThumbInt16 /*family*/, const Int16Convolution& job,
                           Range rows) {
  PatchConvolution<cortex_m::ThumbPatchLoops>::run(job, rows);
}

INGOT_INLINE void convolve_depthwise(catalogue::ThumbInt16 /*family*/, const Int16Convolution& job,
                                     Range rows) {
  TapTables<catalogue::ThumbInt16>::run(job, rows,
                                        job.input.type == Type::Int16
                                            ? cortex_m::add_all_taps<std::int16_t>
                                            : cortex_m::add_all_taps<std::int8_t>);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
