#pragma once

// The inner loop of a first layer that reads planes through a window three pixels wide. A tile's
// inputs lie side by side in each plane's row, so their addresses are constants, and NEON loads
// them four at a time.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "ingot/kernels/product.hpp"
#include "ingot/kernels/scratch.hpp"

namespace ingot::detail {
inline namespace INGOT_ISA {

template <std::size_t stride, std::size_t vectors>
struct PlaneTile {
  static constexpr std::size_t pixels = vectors == 1 ? fewest_plane_pixels : tile_pixels[vectors];
  static constexpr std::size_t span = (pixels - 1) * stride + plane_taps;
  using Sums = Floats[pixels][vectors];

  /// The inputs of a tile in one row of one plane.
  struct Inputs {
#if defined(INGOT_AARCH64) || defined(INGOT_ARMV7)
    /// The last vector steps back to end with the last input.
    static constexpr std::size_t start_of(std::size_t part) {
      return std::min<std::size_t>(part * lanes, span - lanes);
    }

    explicit INGOT_INLINE Inputs(const float* row) {
      INGOT_UNROLL
      for (std::size_t part = 0; part < part_count; ++part) {
        parts[part] = load(row + start_of(part));
      }
    }
    template <std::size_t at>
    INGOT_INLINE Floats add(Floats weight, Floats sum) const {
      return multiply_add_lane<at - start_of(at / lanes)>(weight, parts[at / lanes], sum);
    }
    static constexpr std::size_t part_count = (span + lanes - 1) / lanes;
    Floats parts[part_count];
#else
    template <std::size_t at>
    INGOT_INLINE Floats add(Floats weight, Floats sum) const {
      return multiply_add(weight, Floats(row[at]), sum);
    }
    const float* row;
#endif
  };

  template <std::size_t tap, std::size_t... index>
  static INGOT_INLINE void add_tap(Sums& sums, const Inputs& inputs, const float* weights,
                                   std::index_sequence<index...> /*each sum*/) {
    ((sums[index / vectors][index % vectors] = inputs.template add<index / vectors * stride + tap>(
          load(weights + index % vectors * lanes), sums[index / vectors][index % vectors])),
     ...);
  }

  static INGOT_NOINLINE void run(const Product& job) {
    constexpr auto each_sum = std::make_index_sequence<pixels * vectors>();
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
          const Inputs inputs{input + *offset++};
          add_tap<0>(sums, inputs, weights, each_sum);
          add_tap<1>(sums, inputs, weights + tap_stride, each_sum);
          add_tap<2>(sums, inputs, weights + 2 * tap_stride, each_sum);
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
inline void multiply_planes(const Product& job) {
  constexpr void (*tiles[2][2])(const Product&) = {{&PlaneTile<1, 1>::run, &PlaneTile<1, 2>::run},
                                                   {&PlaneTile<2, 1>::run, &PlaneTile<2, 2>::run}};
  for (Product rest = job; rest.columns != 0;) {
    Product part = rest;
    part.columns = std::min(rest.columns, 2 * lanes);
    tiles[job.input_stride - 1][part.columns > lanes ? 1 : 0](part);
    rest.skip_columns(part.columns);
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::detail
