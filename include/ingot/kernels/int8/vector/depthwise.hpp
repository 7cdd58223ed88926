#pragma once

// The int8 depthwise convolution of x86 and NEON. One dot product takes a column of up to four taps
// for a vector of channels, and a tile is four vectors: of one pixel, or of several narrow ones.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/kernels/int8/vector/patch.hpp"

namespace ingot::detail {
inline namespace INGOT_ISA {

/// With `held_columns`, the window is so wide, has one band, and stays in registers.
template <std::size_t vectors, std::size_t held_columns>
INGOT_NOINLINE void depthwise_slice(const Int8Convolution& job, const Patch& shared_patch,
                                    const VectorFilters& shared_filters) {
  constexpr std::size_t pixels = 4 / vectors;
  // Bytes that are stored might be anything, so only copies stay in registers.
  Patch patch = shared_patch;
  VectorFilters filters = shared_filters;
  VectorRescaler rescaler(*job.rescale);
  const std::size_t window_columns = job.window.x().size();
  const std::size_t bands = job.packing.segment_depth() / vector_depth_group;
  Factors held[held_columns + 1][vectors];
  Words bias[vectors];
  Words multipliers[vectors];
  INGOT_UNROLL
  for (std::size_t vector = 0; vector < vectors; ++vector) {
    bias[vector] = filters.bias(vector);
    multipliers[vector] = filters.multipliers(vector);
    INGOT_UNROLL
    for (std::size_t column = 0; column != held_columns; ++column) {
      held[column][vector] =
          filters.weights(filters.first_weights + column * vector_group_bytes, vector);
    }
  }

  const auto compute = [&](const Staged* input, std::size_t input_step, std::int8_t* output,
                           std::size_t output_step) INGOT_LAMBDA {
    Partial tile[4];
    const auto add_column = [&](const Staged* taps, auto weights) INGOT_LAMBDA {
      INGOT_UNROLL
      for (std::size_t index = 0; index < 4; ++index) {
        const std::size_t vector = index % vectors;
        multiply_add(
            tile[index],
            load_inputs(taps + index / vectors * input_step + vector * lanes * vector_depth_group),
            weights(vector));
      }
    };
    INGOT_UNROLL
    for (std::size_t index = 0; index < 4; ++index) {
      tile[index] = start(bias[index % vectors]);
    }
    INGOT_UNROLL
    for (std::size_t column = 0; column != held_columns; ++column) {
      add_column(input + column * patch.tap_step,
                 [&](std::size_t vector) INGOT_LAMBDA { return held[column][vector]; });
    }
    const std::int8_t* weights = filters.first_weights;
    for (std::size_t column = 0; held_columns == 0 && column < window_columns; ++column) {
      for (std::size_t band = 0; band < bands; ++band, weights += vector_group_bytes) {
        add_column(input + column * patch.tap_step + band * patch.band_step,
                   [&](std::size_t vector)
                       INGOT_LAMBDA { return filters.weights(weights, vector); });
      }
    }
    Words sums[4];
    INGOT_UNROLL
    for (std::size_t index = 0; index < 4; ++index) {
      sums[index] = finish(tile[index], bias[index % vectors]);
    }
    store_pixels<pixels, vectors>(output, output_step, filters.count,
                                  rescaler.bytes(sums, [&](std::size_t index) INGOT_LAMBDA {
                                    return multipliers[index % vectors];
                                  }));
  };

  // The last tile of a row overlaps the one before. In a row too short for that, a tile is one
  // pixel several times over.
  const std::size_t width = patch.columns.size();
  const std::size_t advance = width < pixels ? 1 : pixels;
  const std::size_t stride = job.output.pixel_stride;
  const std::size_t input_step = width < pixels ? 0 : patch.pixel_step;
  const std::size_t output_step = width < pixels ? 0 : stride;
  for (std::uint32_t y = patch.rows.begin; y < patch.rows.end; ++y) {
    const Staged* input = patch.input + (y - patch.rows.begin) * patch.row_step +
                          std::size_t{filters.first} * vector_depth_group;
    std::int8_t* output = job.output.pixel<std::int8_t>(y, patch.columns.begin) + filters.first;
    for (std::size_t left = width - advance;;) {
      compute(input, input_step, output, output_step);
      if (left == 0) {
        break;
      }
      const std::size_t moved = pixels == 1 ? 1 : std::min(left, advance);
      left -= moved;
      input += moved * patch.pixel_step;
      output += moved * stride;
    }
  }
}

struct TunedDepthwise {
  static bool suits(const schema::Step& step) {
    return has_vector_layout<schema::Int8Depthwise>(step, step.inputs()->Get(0)->channels());
  }

  static void run(const Int8Convolution& job, Range rows, const Call& call) {
    const bool is_held = job.window.x().size() == 3 && job.window.y().size() <= vector_depth_group;
    Stager<vector_depth_group>(job, {0, job.input.channels}, call)
        .for_each_patch(rows, [&](const Patch& patch) {
          for_each_slice<most_vectors>(job, 0, [&](auto vectors, const VectorFilters& filters) {
            (is_held ? depthwise_slice<vectors(), 3> : depthwise_slice<vectors(), 0>)(job, patch,
                                                                                      filters);
          });
        });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::detail
