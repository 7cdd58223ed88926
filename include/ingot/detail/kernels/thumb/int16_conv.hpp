#pragma once

// int16 convolutions without the DSP extension, in plain C++: one patch through four filters, and
// four pixels of one channel.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/portable/int16_patches.hpp"
#include "ingot/detail/kernels/portable/int16_taps.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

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
      const std::int32_t* panel = block.panels;
      for (std::uint32_t first = 0; first < filters; first += tile, panel += 2 * tile + depth) {
        Sum sums[tile];
        sum_panel(block.first + pixel * block.step, panel, depth, sums);
        for (std::uint32_t column = 0; column < std::min(tile, filters - first); ++column) {
          if (job.requantise == nullptr) {
            reinterpret_cast<Sum*>(output)[first + column] = sums[column];
          } else {
            job.store(output, first + column, rule(sums[column], panel[tile + column]));
          }
        }
      }
    }
  }

 private:
  /// Each word of weights is one depth of the four filters.
  static INGOT_NOINLINE void sum_panel(const std::int16_t* patch, const std::int32_t* panel,
                                       std::uint32_t depth, Sum (&sums)[tile]) {
    Sum totals[tile];
    INGOT_UNROLL
    for (std::size_t column = 0; column < tile; ++column) {
      totals[column] = static_cast<Sum>(panel[column]);
    }
    const auto* weights = reinterpret_cast<const std::int8_t*>(panel + 2 * tile);
    const std::int16_t* const end = patch + depth;
    do {
      const std::int32_t input = *patch++;
      INGOT_UNROLL
      for (std::size_t column = 0; column < tile; ++column) {
        totals[column] += times(weights[column], input);
      }
      weights += tile;
    } while (patch != end);
    INGOT_UNROLL
    for (std::size_t column = 0; column < tile; ++column) {
      sums[column] = totals[column];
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
