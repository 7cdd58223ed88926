#pragma once

// For a first layer that reads planes through a window three pixels wide. x86 multiplies by an
// input in memory, so it reads each plane's row as it is, at constant addresses. NEON loads inputs
// four at a time, so there the planes are interleaved for the GEMM.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/catalogue/float_methods.hpp"
#include "ingot/detail/kernels/simd/gemm.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Turns rows that are `plane_stride` apart into pixels of `planes` channels.
inline void interleave(const float* from, std::size_t plane_stride, std::size_t planes,
                       std::size_t pixels, float* to) {
  const std::size_t x = interleave_vectors(FloatFamily(), from, plane_stride, planes, pixels, to);
  for (std::size_t plane = 0; plane < planes; ++plane) {
    for (std::size_t rest = x; rest < pixels; ++rest) {
      to[rest * planes + plane] = from[plane * plane_stride + rest];
    }
  }
}

template <std::size_t stride, std::size_t vectors>
struct PlaneTile {
  static constexpr std::size_t pixels =
      vectors == 1 ? catalogue::fewest_plane_pixels : tile_pixels(vectors);
  using Sums = Floats[pixels][vectors];

  static INGOT_INLINE void add_tap(Sums& sums, const float* inputs, const float* weights) {
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      INGOT_UNROLL
      for (std::size_t vector = 0; vector < vectors; ++vector) {
        sums[pixel][vector] = multiply_add(load(weights + vector * lanes),
                                           Floats(inputs[pixel * stride]), sums[pixel][vector]);
      }
    }
  }

  static INGOT_NOINLINE void run(const Gemm& job) {
    const std::uint32_t last_lanes = job.columns - (vectors - 1) * lanes;
    const std::size_t weight_stride = job.weight_stride;
    const std::size_t tap_stride = job.depth * weight_stride;
    for (std::size_t first = 0, total = job.pixels; first < total; first += pixels) {
      first = std::min(first, total - pixels);
      Sums sums;
      start(sums, job);
      const float* input = job.input + first * stride;
      const float* weights = job.weights;
      const std::ptrdiff_t* offset = job.offsets;
      for (std::uint32_t row = 0; row < job.segments; ++row, weights += 2 * tap_stride) {
        for (std::uint32_t plane = 0; plane < job.depth; ++plane, weights += weight_stride) {
          const float* inputs = input + *offset++;
          add_tap(sums, inputs, weights);
          add_tap(sums, inputs + 1, weights + tap_stride);
          add_tap(sums, inputs + 2, weights + 2 * tap_stride);
        }
      }
      if (last_lanes == lanes) {
        finish(sums, job, first, AllLanes{});
      } else {
        finish(sums, job, first, last_lanes);
      }
    }
  }
};

/// Here `segments` counts the window's rows and `depth` the planes, with an offset for each row of
/// each plane. `input_stride` is 1 or 2, and there are at least `fewest_plane_pixels`.
inline void gemm_planes(const Gemm& job) {
  constexpr void (*tiles[2][2])(const Gemm&) = {{&PlaneTile<1, 1>::run, &PlaneTile<1, 2>::run},
                                                {&PlaneTile<2, 1>::run, &PlaneTile<2, 2>::run}};
  for (Gemm rest = job; rest.columns != 0;) {
    Gemm part = rest;
    part.columns = std::min(rest.columns, 2 * lanes);
    tiles[job.input_stride - 1][part.columns > lanes ? 1 : 0](part);
    rest.skip_columns(part.columns);
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
