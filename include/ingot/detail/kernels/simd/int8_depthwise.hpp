#pragma once

// The int8 depthwise convolution of x86 and NEON. One dot product takes a column of up to four taps
// for a vector of channels, and a tile is four vectors: of one pixel, or of several narrow ones.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/int8_staging.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// With `held_columns`, the window is so wide, has one band, and stays in registers. This computes
/// one of each `sharing` rows, from row `turn` of the block, whose taps lie that far down the band.
template <std::size_t vectors, std::size_t held_columns>
INGOT_NOINLINE void depthwise_slice(const Int8Convolution& job, const Block& shared_block,
                                    const VectorFilters& shared_filters, std::uint32_t sharing,
                                    std::uint32_t turn) {
  constexpr std::size_t pixels = 4 / vectors;
  // Bytes that are stored might be anything, so only copies stay in registers.
  Block block = shared_block;
  VectorFilters filters = shared_filters;
  VectorRequantiser requantiser(*job.requantise);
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
      const Words moved = load_vector<Words>(filters.first_weights + column * vector_group_bytes +
                                             4 * filters.words_to(vector))
                          << 8 * turn;
      held[column][vector] = load_weights(reinterpret_cast<const std::int8_t*>(&moved));
    }
  }

  const auto compute = [&](const Staged* input, std::size_t input_step, std::int8_t* output,
                           std::size_t output_step) INGOT_LAMBDA {
    const auto taps = [&](std::size_t index, std::size_t column, std::size_t band) INGOT_LAMBDA {
      return load_inputs(input + column * block.tap_step + band * block.band_step +
                         index / vectors * input_step +
                         index % vectors * lanes * vector_depth_group);
    };
    Partial tile[4];
    Words sums[4];
    INGOT_UNROLL
    for (std::size_t index = 0; index < 4; ++index) {
      tile[index] = start(bias[index % vectors]);
    }
    const std::int8_t* weights = filters.first_weights;
    for (std::size_t column = 0; held_columns == 0 && column < window_columns; ++column) {
      for (std::size_t band = 0; band < bands; ++band, weights += vector_group_bytes) {
        INGOT_UNROLL
        for (std::size_t index = 0; index < 4; ++index) {
          multiply_add(tile[index], taps(index, column, band),
                       filters.weights(weights, index % vectors));
        }
      }
    }
    INGOT_UNROLL
    for (std::size_t index = 0; index < 4; ++index) {
      INGOT_UNROLL
      for (std::size_t column = 0; column != held_columns; ++column) {
        multiply_add(tile[index], taps(index, column, 0), held[column][index % vectors]);
      }
      sums[index] = finish(tile[index], bias[index % vectors]);
    }
    store_pixels<pixels, vectors>(output, output_step, filters.count,
                                  requantiser.bytes(sums, [&](std::size_t index) INGOT_LAMBDA {
                                    return multipliers[index % vectors];
                                  })[0]);
  };

  // The last tile of a row overlaps the one before. In a row too short for that, a tile is one
  // pixel several times over.
  const std::size_t width = block.columns.size();
  const std::size_t advance = width < pixels ? 1 : pixels;
  const std::size_t stride = job.output.pixel_stride;
  const std::size_t input_step = width < pixels ? 0 : block.pixel_step;
  const std::size_t output_step = width < pixels ? 0 : stride;
  for (std::uint32_t y = block.rows.begin + turn, band = 0; y < block.rows.end;
       y += sharing, ++band) {
    const Staged* input =
        block.input + band * block.row_step + std::size_t{filters.first} * vector_depth_group;
    std::int8_t* output = job.output.pixel<std::int8_t>(y, block.columns.begin) + filters.first;
    for (std::size_t left = width - advance;;) {
      compute(input, input_step, output, output_step);
      if (left == 0) {
        break;
      }
      const std::size_t moved = pixels == 1 ? 1 : std::min(left, advance);
      left -= moved;
      input += moved * block.pixel_step;
      output += moved * stride;
    }
  }
}

inline void convolve_depthwise(catalogue::AnyDotProduct /*family*/, const Int8Convolution& job,
                               Range rows) {
  const Axis& down = job.window.y();
  const bool is_held = job.window.x().size() == 3 && down.size() <= vector_depth_group;
  // Three taps leave room in a band for the next row's last one.
  const std::uint32_t sharing =
      is_held && down.size() < vector_depth_group && down.stride() == down.dilation() ? 2 : 1;
  Stager<vector_depth_group>(job, {0, job.input.channels}, sharing)
      .for_each_block(rows, [&](const Block& block) {
        for_each_slice<Int8Family::tile.most_vectors>(
            job, 0, [&](auto vectors, const VectorFilters& filters) {
              for (std::uint32_t turn = 0; turn < std::min(sharing, block.rows.size()); ++turn) {
                (is_held ? depthwise_slice<vectors(), 3>
                         : depthwise_slice<vectors(), 0>)(job, block, filters, sharing, turn);
              }
            });
      });
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
