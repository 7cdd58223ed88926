#pragma once

// The one float GEMM, under convolutions, matrix products and recurrent steps.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ingot/detail/kernels/simd/gemm_tile.hpp"
#include "ingot/detail/kernels/tuned.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Reads weights, bias and slopes in whole vectors, so their rows must be padded to that.
inline void gemm(const Gemm& job) {
  gemm(FloatFamily(), job);
}

/// Only the scalar one is pruned, since `gemm_variants` knows how that cuts its columns.
template <Variants variants>
INGOT_INLINE void gemm_within(const Gemm& job) {
  if constexpr (variants == every_variant || !std::is_same_v<FloatFamily, catalogue::ScalarFloat>) {
    gemm(job);
  } else {
    gemm<only_of(variants, variant::any_gemm)>(AnyFamily(), job);
  }
}

/// For any number of columns, reading nothing beyond them.
inline void gemm_portably(const Gemm& job) {
  for (std::size_t pixel = 0; pixel < job.pixels; ++pixel) {
    for (std::uint32_t column = 0; column < job.columns; ++column) {
      float sum = job.bias == nullptr ? 0 : job.bias[column];
      std::size_t weight = column;
      for (std::uint32_t segment = 0; segment < job.segments; ++segment) {
        const float* input = job.input + pixel * job.input_stride + job.offsets[segment];
        for (std::uint32_t at = 0; at < job.depth; ++at, weight += job.weight_stride) {
          sum += input[at] * job.weights[weight];
        }
      }
      if (job.residual != nullptr) {
        sum += job.residual[pixel * job.residual_stride + column];
      }
      job.output[pixel * job.output_stride + column] =
          activate(sum, job.activation, job.slopes, column);
    }
  }
}

/// For fewer columns than a vector has, reading nothing beyond them.
template <std::size_t pixels>
void gemm_narrow(const Gemm& job) {
  for (std::size_t first = 0; first < job.pixels; first += pixels) {
    first = std::min(first, job.pixels - pixels);
    Floats sums[pixels][1];
    start(sums, job);
    const float* input = job.input + first * job.input_stride;
    for (std::size_t at = 0; at < job.depth; ++at) {
      const Floats row = load(job.weights + at * job.weight_stride, job.columns);
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        sums[pixel][0] =
            multiply_add(row, Floats(input[pixel * job.input_stride + at]), sums[pixel][0]);
      }
    }
    finish(sums, job, first, job.columns);
  }
}

/// For weights that are a plain matrix, with no padding to read: one segment, no bias or slopes.
template <Variants variants = every_variant>
void gemm_unpadded(Gemm job) {
  const std::uint32_t columns = job.columns;
  if (lanes > 1 && columns < lanes) {
    job.pixels < tile_pixels(1) ? gemm_narrow<1>(job) : gemm_narrow<tile_pixels(1)>(job);
    return;
  }
  job.columns = columns - columns % lanes;
  gemm_within<variants>(job);
  if (job.columns != columns) {
    job.columns = columns;
    job.skip_columns(columns - lanes);
    gemm_within<variants>(job);
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
