#pragma once

// The register tile of the float GEMM.
//
// A tile keeps pixels x vectors sums in registers, beside one register per vector of weights and
// one for the input. NEON multiplies by lane, so it loads four inputs per pixel at once and needs
// a register for each pixel.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/activation.hpp"

namespace ingot::INGOT_DETAIL {

/// For one segment that starts where each pixel does.
inline constexpr std::ptrdiff_t no_offset[1] = {0};

/// output[pixel][column] = activation(bias + input[pixel] . weights[][column] + residual).
/// A pixel's inputs are `segments` runs of `depth` floats, at the given offsets from its start.
/// The output must overlap neither the input nor the residual, as a pixel may be computed twice.
struct Gemm {
  const float* input = nullptr;
  std::size_t input_stride = 0;
  const std::ptrdiff_t* offsets = no_offset;
  std::uint32_t segments = 1;
  std::uint32_t depth = 0;

  const float* weights = nullptr;
  std::size_t weight_stride = 0;
  const float* bias = nullptr;
  const float* slopes = nullptr;
  schema::Activation activation;

  const float* residual = nullptr;
  std::size_t residual_stride = 0;
  float* output = nullptr;
  std::size_t output_stride = 0;
  std::size_t pixels = 0;
  std::uint32_t columns = 0;

  void skip_columns(std::uint32_t count) {
    for (const float** pointer : {&weights, &bias, &slopes, &residual}) {
      *pointer += *pointer == nullptr ? 0 : count;
    }
    output += count;
    columns -= count;
  }
};

inline namespace INGOT_ISA {

using catalogue::max_vectors;

/// Pixels per tile of so many vectors.
constexpr std::size_t tile_pixels(std::size_t vectors) {
  return FloatFamily::tiles.pixels(vectors);
}

#if defined(INGOT_MULTIPLIES_BY_LANE)
template <int lane, std::size_t pixels, std::size_t vectors>
INGOT_INLINE void accumulate_lane(Floats (&sums)[pixels][vectors], const Floats (&inputs)[pixels],
                                  const float*& weights, std::size_t weight_stride) {
  Floats row[vectors];
  INGOT_UNROLL
  for (std::size_t vector = 0; vector < vectors; ++vector) {
    row[vector] = load(weights + vector * lanes);
  }
  weights += weight_stride;
  INGOT_UNROLL
  for (std::size_t vector = 0; vector < vectors; ++vector) {
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      sums[pixel][vector] =
          multiply_add_lane<lane>(row[vector], inputs[pixel], sums[pixel][vector]);
    }
  }
}
#endif

template <std::size_t pixels, std::size_t vectors>
INGOT_INLINE void accumulate(Floats (&sums)[pixels][vectors], const Gemm& job, const float* input) {
  const float* starts[pixels];
  INGOT_UNROLL
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    starts[pixel] = input + pixel * job.input_stride;
  }
  const float* weights = job.weights;
  const std::size_t weight_stride = job.weight_stride;
  for (std::uint32_t segment = 0; segment < job.segments; ++segment) {
    std::ptrdiff_t at = job.offsets[segment];
    const std::ptrdiff_t end = at + static_cast<std::ptrdiff_t>(job.depth);
#if defined(INGOT_MULTIPLIES_BY_LANE)
    for (; at + 4 <= end; at += 4) {
      Floats inputs[pixels];
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        inputs[pixel] = load(starts[pixel] + at);
      }
      accumulate_lane<0>(sums, inputs, weights, weight_stride);
      accumulate_lane<1>(sums, inputs, weights, weight_stride);
      accumulate_lane<2>(sums, inputs, weights, weight_stride);
      accumulate_lane<3>(sums, inputs, weights, weight_stride);
    }
#endif
    for (; at != end; ++at, weights += weight_stride) {
      Floats row[vectors];
      INGOT_UNROLL
      for (std::size_t vector = 0; vector < vectors; ++vector) {
        row[vector] = load(weights + vector * lanes);
      }
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        const Floats value(starts[pixel][at]);
        INGOT_UNROLL
        for (std::size_t vector = 0; vector < vectors; ++vector) {
          sums[pixel][vector] = multiply_add(row[vector], value, sums[pixel][vector]);
        }
      }
    }
  }
}

template <std::size_t pixels, std::size_t vectors>
INGOT_INLINE void start(Floats (&sums)[pixels][vectors], const Gemm& job) {
  INGOT_UNROLL
  for (std::size_t vector = 0; vector < vectors; ++vector) {
    const Floats bias = job.bias == nullptr ? Floats(0.0F) : load(job.bias + vector * lanes);
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      sums[pixel][vector] = bias;
    }
  }
}

/// Adds the residual, activates and stores. `last` is the number of lanes in the last vector.
template <std::size_t pixels, std::size_t vectors, class Lanes>
INGOT_INLINE void finish(Floats (&sums)[pixels][vectors], const Gemm& job, std::size_t first,
                         Lanes last) {
  constexpr std::size_t whole = vectors - 1;
  if (job.residual != nullptr) {
    const float* residual = job.residual + first * job.residual_stride;
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      const float* from = residual + pixel * job.residual_stride;
      INGOT_UNROLL
      for (std::size_t vector = 0; vector < vectors; ++vector) {
        const float* at = from + vector * lanes;
        sums[pixel][vector] += vector == whole ? load(at, last) : load(at);
      }
    }
  }
  activate_tile(sums, job.activation, job.slopes);
  const std::size_t stride = job.output_stride;
  float* output = job.output + first * stride;
  INGOT_UNROLL
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    INGOT_UNROLL
    for (std::size_t vector = 0; vector < vectors; ++vector) {
      float* at = output + pixel * stride + vector * lanes;
      vector == whole ? store(at, sums[pixel][vector], last) : store(at, sums[pixel][vector]);
    }
  }
}

/// Computes the pixels from `first` on. The last tile steps back to end with the last pixel, and
/// few enough are left to a smaller tile.
template <std::size_t pixels, std::size_t vectors>
INGOT_NOINLINE void gemm_tiles(const Gemm& job, std::size_t first) {
  constexpr std::size_t smaller = pixels == tile_pixels(vectors) ? pixels / 2 : 1;
  const std::uint32_t last_lanes = job.columns - (vectors - 1) * lanes;
  const std::size_t total = job.pixels;
  for (; total >= pixels && first + (pixels == 1 ? 0 : smaller) < total; first += pixels) {
    first = std::min(first, total - pixels);
    Floats sums[pixels][vectors];
    start(sums, job);
    accumulate(sums, job, job.input + first * job.input_stride);
    if (lanes == 1 || last_lanes == lanes) {
      finish(sums, job, first, AllLanes{});
    } else {
      finish(sums, job, first, last_lanes);
    }
  }
  if constexpr (pixels > 1) {
    if (first < total) {
      gemm_tiles<smaller, vectors>(job, first);
    }
  }
}

/// For a job of at most so many vectors of columns. A family may have an overload of its own.
template <std::size_t vectors>
INGOT_INLINE void gemm_panel(AnyFamily /*family*/, const Gemm& job) {
  gemm_tiles<tile_pixels(vectors), vectors>(job, 0);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
