#pragma once

// The register tile of the float GEMM.
//
// A tile keeps pixels x vectors sums in registers, beside one register per vector of weights and
// one for the input. NEON multiplies by lane, so it loads a vector of inputs per pixel and needs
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
template <class T>
struct GemmOf {
  const T* input = nullptr;
  std::size_t input_stride = 0;
  const std::ptrdiff_t* offsets = no_offset;
  std::uint32_t segments = 1;
  std::uint32_t depth = 0;

  const T* weights = nullptr;
  std::size_t weight_stride = 0;
  const T* bias = nullptr;
  const T* slopes = nullptr;
  schema::Activation activation;

  const T* residual = nullptr;
  std::size_t residual_stride = 0;
  T* output = nullptr;
  std::size_t output_stride = 0;
  std::size_t pixels = 0;
  std::uint32_t columns = 0;
  schema::Pipeline pipeline = schema::Pipeline::Unknown;

  void skip_columns(std::uint32_t count) {
    for (const T** pointer : {&weights, &bias, &slopes, &residual}) {
      *pointer += *pointer == nullptr ? 0 : count;
    }
    output += count;
    columns -= count;
  }
};
using Gemm = GemmOf<float>;

/// Repeats a job that has no residual or activation, moving on by so many elements each time.
struct GemmBatch {
  std::size_t count;
  std::size_t input_step;
  std::size_t weight_step;
  std::size_t output_step;
  /// The only one that adds the bias.
  std::size_t biased;

  /// Calls `body(job)` for each.
  template <class T, class Body>
  INGOT_INLINE void for_each(GemmOf<T> job, Body body) const {
    const T* bias = job.bias;
    for (std::size_t index = 0; index < count; ++index) {
      job.bias = index == biased ? bias : nullptr;
      body(job);
      job.input += input_step;
      job.weights += weight_step;
      job.output += output_step;
    }
  }
};

inline namespace INGOT_ISA {

using catalogue::max_vectors;

/// Pixels per tile of so many vectors.
template <class T = float>
constexpr std::size_t tile_pixels(std::size_t vectors) {
  return FamilyFor<T>::tiles.pixels(vectors);
}

#if defined(INGOT_MULTIPLIES_BY_LANE)
template <int lane, std::size_t pixels, std::size_t vectors, class Vector, class T>
INGOT_INLINE void accumulate_lane(Vector (&sums)[pixels][vectors], const Vector (&inputs)[pixels],
                                  const T*& weights, std::size_t weight_stride) {
  Vector row[vectors];
  INGOT_UNROLL
  for (std::size_t vector = 0; vector < vectors; ++vector) {
    row[vector] = load(weights + vector * lanes_of<T>);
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

template <std::size_t pixels, std::size_t vectors, class Vector, class T>
INGOT_INLINE void accumulate(Vector (&sums)[pixels][vectors], const GemmOf<T>& job,
                             const T* input) {
  const T* starts[pixels];
  INGOT_UNROLL
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    starts[pixel] = input + pixel * job.input_stride;
  }
  const T* weights = job.weights;
  const std::size_t weight_stride = job.weight_stride;
  for (std::uint32_t segment = 0; segment < job.segments; ++segment) {
    std::ptrdiff_t at = job.offsets[segment];
    const std::ptrdiff_t end = at + static_cast<std::ptrdiff_t>(job.depth);
#if defined(INGOT_MULTIPLIES_BY_LANE)
    for (constexpr std::ptrdiff_t width = lanes_of<T>; at + width <= end; at += width) {
      Vector inputs[pixels];
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        inputs[pixel] = load(starts[pixel] + at);
      }
      accumulate_lane<0>(sums, inputs, weights, weight_stride);
      accumulate_lane<1>(sums, inputs, weights, weight_stride);
      accumulate_lane<2>(sums, inputs, weights, weight_stride);
      accumulate_lane<3>(sums, inputs, weights, weight_stride);
      if constexpr (lanes_of<T> == 8) {
        accumulate_lane<4>(sums, inputs, weights, weight_stride);
        accumulate_lane<5>(sums, inputs, weights, weight_stride);
        accumulate_lane<6>(sums, inputs, weights, weight_stride);
        accumulate_lane<7>(sums, inputs, weights, weight_stride);
      }
    }
#endif
    for (; at != end; ++at, weights += weight_stride) {
      Vector row[vectors];
      INGOT_UNROLL
      for (std::size_t vector = 0; vector < vectors; ++vector) {
        row[vector] = load(weights + vector * lanes_of<T>);
      }
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        const Vector value(starts[pixel][at]);
        INGOT_UNROLL
        for (std::size_t vector = 0; vector < vectors; ++vector) {
          sums[pixel][vector] = multiply_add(row[vector], value, sums[pixel][vector]);
        }
      }
    }
  }
}

template <std::size_t pixels, std::size_t vectors, class Vector, class T>
INGOT_INLINE void start(Vector (&sums)[pixels][vectors], const GemmOf<T>& job) {
  INGOT_UNROLL
  for (std::size_t vector = 0; vector < vectors; ++vector) {
    const Vector bias = job.bias == nullptr ? Vector(0.0F) : load(job.bias + vector * lanes_of<T>);
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      sums[pixel][vector] = bias;
    }
  }
}

/// Adds the residual, activates and stores. `last` is the number of lanes in the last vector.
template <Variants endings = every_variant, std::size_t pixels, std::size_t vectors, class Vector,
          class T, class Lanes>
INGOT_INLINE void finish(Vector (&sums)[pixels][vectors], const GemmOf<T>& job, std::size_t first,
                         Lanes last) {
  constexpr std::size_t whole = vectors - 1;
  if (chooses<endings, variant::residual>(job.residual != nullptr)) {
    const T* residual = job.residual + first * job.residual_stride;
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      const T* from = residual + pixel * job.residual_stride;
      INGOT_UNROLL
      for (std::size_t vector = 0; vector < vectors; ++vector) {
        const T* at = from + vector * lanes_of<T>;
        sums[pixel][vector] += vector == whole ? load(at, last) : load(at);
      }
    }
  }
  activate_tile<endings>(sums, job.activation, job.slopes);
  const std::size_t stride = job.output_stride;
  T* output = job.output + first * stride;
  INGOT_UNROLL
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    INGOT_UNROLL
    for (std::size_t vector = 0; vector < vectors; ++vector) {
      T* at = output + pixel * stride + vector * lanes_of<T>;
      vector == whole ? store(at, sums[pixel][vector], last) : store(at, sums[pixel][vector]);
    }
  }
}

/// Computes the pixels from `first` on. The last tile steps back to end with the last pixel, and
/// few enough are left to a smaller tile.
template <std::size_t pixels, std::size_t vectors, Variants endings = every_variant, class T>
INGOT_NOINLINE void gemm_tiles(const GemmOf<T>& job, std::size_t first) {
  constexpr std::size_t smaller = pixels == tile_pixels<T>(vectors) ? pixels / 2 : 1;
  const std::uint32_t last_lanes = job.columns - (vectors - 1) * lanes_of<T>;
  const std::size_t total = job.pixels;
  for (; total >= pixels && first + (pixels == 1 ? 0 : smaller) < total; first += pixels) {
    first = std::min(first, total - pixels);
    VectorOf<T> sums[pixels][vectors];
    start(sums, job);
    accumulate(sums, job, job.input + first * job.input_stride);
    if (lanes_of<T> == 1 || last_lanes == lanes_of<T>) {
      finish<endings>(sums, job, first, AllLanes{});
    } else {
      finish<endings>(sums, job, first, last_lanes);
    }
  }
  if constexpr (pixels > 1) {
    if (first < total) {
      gemm_tiles<smaller, vectors, endings>(job, first);
    }
  }
}

template <std::size_t vectors, Variants variants = every_variant, class T>
void gemm_panel([[maybe_unused]] const GemmOf<T>& job) {
  if constexpr (has_any(variants, variant::columns(vectors))) {
    constexpr std::size_t pixels =
        has_any(variants, variant::several_pixels) ? tile_pixels<T>(vectors) : 1;
    gemm_tiles<pixels, vectors, only_of(variants, variant::endings)>(job, 0);
  } else {
    __builtin_trap();
  }
}

/// A whole job. A convolution's is one panel, but a product of matrices has any number of columns.
/// A family may have an overload of its own, and pass on to this one what that does not take.
template <Variants variants = every_variant, class T>
void gemm(AnyFamily /*family*/, const GemmOf<T>& job) {
  constexpr std::uint32_t width = lanes_of<T>;
  static constexpr void (*by_vectors[])(const GemmOf<T>&) = {
      &gemm_panel<1, variants, T>, &gemm_panel<2, variants, T>, &gemm_panel<3, variants, T>,
      &gemm_panel<4, variants, T>};
  const std::uint32_t step = FamilyFor<T>::tiles.vectors_for(job.pixels) * width;
  const auto is_last = [&](const GemmOf<T>& rest) {
    return rest.columns <= std::max(step, 3 * width);
  };
  if (is_last(job)) {
    by_vectors[(job.columns - 1) / width](job);
    return;
  }
  GemmOf<T> rest = job;
  for (; !is_last(rest); rest.skip_columns(step)) {
    GemmOf<T> part = rest;
    part.columns = step;
    by_vectors[step / width - 1](part);
  }
  by_vectors[(rest.columns - 1) / width](rest);
}

/// Returns false, having done nothing, unless the family has a quicker way than job by job.
template <class T>
INGOT_INLINE bool gemm_batch(AnyFamily /*family*/, const GemmOf<T>& /*job*/,
                             const GemmBatch& /*batch*/) {
  return false;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
