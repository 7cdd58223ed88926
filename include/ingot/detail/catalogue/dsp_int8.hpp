#pragma once

// For Cortex-M cores with the DSP extension, which multiplies pairs of 16 bits. The estimates are
// cycles of a Cortex-M4 without wait states.

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "ingot/detail/catalogue/cortex_m_int8.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

struct DspInt8 : CortexMInt8<DspInt8> {
  static constexpr std::string_view name = "DSP int8";
  static constexpr Cores cores{"dsp"};

  using CortexMInt8::accepts;
  static bool accepts(const schema::Int8Conv& conv, const schema::Step& step) {
    const std::uint32_t channels = group_channels(conv, step);
    const bool reads_one_pixel = is_pointwise(conv, step);
    const schema::Packing own =
        conv.paired_bias() ? dense_packing(channels) : conv_packing(*conv.window(), channels);
    return same_packing(*conv.packing(), own) &&
           (!conv.paired_bias() || (reads_one_pixel && conv.groups() == 1)) &&
           scratch_bytes(step) >= conv_scratch(own, 1, reads_one_pixel);
  }

  static Tiling tiling(const Layer& layer, const Target& target, Preferences preferences) {
    Tiling tiling = CortexMInt8::tiling(layer, target, preferences);
    if (layer.is_depthwise && !preferences.is_frugal && can_stream(layer.window)) {
      // Narrow rows go several at a time, to share the unpacking of their weights.
      const std::int64_t row = stream_row_bytes(narrow(stream_columns(layer, tiling)));
      const std::int64_t rows = std::clamp<std::int64_t>(3 * kib / row, 1, layer.height);
      tiling.scratch_bytes = std::max(tiling.scratch_bytes, rows * row + stream_slack);
    }
    return tiling;
  }

  static double cycles(const Layer& layer, const Target& /*target*/, const Tiling& tiling,
                       std::int64_t rows) {
    constexpr std::int64_t call = 2000;
    return static_cast<double>(call + (layer.is_depthwise ? depthwise_cycles(layer, tiling, rows)
                                                          : conv_cycles(layer, tiling, rows)));
  }

  // Convolution by im2col.

  static constexpr std::uint32_t filters = 2;
  static constexpr std::uint32_t pixels = 4;

  /// Each row of the window is a segment of whole pairs.
  static schema::Packing conv_packing(const schema::Window& window, std::uint32_t channels) {
    return {filters, 1, window.y().size(), padded_to(window.x().size() * channels, 2), 0};
  }

  /// So many patches in 16 bits, and unless `is_pointwise`, one segment of each in bytes.
  INGOT_NOINLINE static std::uint32_t conv_scratch(const schema::Packing& packing,
                                                   std::uint32_t patches, bool is_pointwise) {
    return checked_product(
        {patches, 2 * packing.segments() + (is_pointwise ? 0 : 1), packing.segment_depth()});
  }

  static Tiling conv_tiling(const Layer& layer, bool is_frugal) {
    const bool has_four = layer.height * layer.width >= pixels;
    // A small layer gains little, and would keep its plan from older interpreters.
    const bool is_dense = !has_four && layer.is_pointwise && layer.groups == 1 &&
                          layer.channels >= 32 && layer.filters >= 16;
    Tiling tiling{is_dense ? dense_packing(narrow(layer.channels))
                           : conv_packing(layer.window, narrow(layer.channels))};
    tiling.has_paired_bias = is_dense;
    // Four pixels at once are a third faster, which is worth a few times a row of the output.
    const std::int64_t affordable = std::max(8 * kib, layer.width * layer.filters);
    const bool takes_four =
        has_four &&
        (!is_frugal || conv_scratch(tiling.packing, pixels, layer.is_pointwise) <= affordable);
    tiling.tile_pixels = takes_four ? pixels : 1;
    tiling.scratch_bytes =
        conv_scratch(tiling.packing, narrow(tiling.tile_pixels), layer.is_pointwise);
    return is_frugal ? tiling : with_winograd_if_quicker(layer, tiling);
  }

  // A dense layer, whose bias is paired.

  static constexpr std::uint32_t dense_filters = 4;

  static schema::Packing dense_packing(std::uint32_t channels) {
    return {dense_filters, 4, 1, padded_to(channels, 4), 0};
  }

  // Winograd's method, which reads the packing of im2col. A tile is two rows of four outputs.

  static constexpr std::uint32_t winograd_width = 4;

  static bool suits_winograd(const schema::Window& window, std::uint32_t channels,
                             std::uint32_t width) {
    // Twice a sum of so many channels' products still fits 32 bits.
    constexpr std::uint32_t most_channels = 4096;
    const auto is_plain = [](const Axis& axis) {
      return axis.size() == 3 && axis.stride() == 1 && axis.dilation() == 1;
    };
    return is_plain(window.y()) && is_plain(window.x()) && channels % 4 == 0 &&
           channels <= most_channels && width >= winograd_width;
  }

  /// Four points of six columns in 16 bits, and where its two rows go.
  static constexpr std::uint32_t winograd_tile_bytes(std::uint32_t channels) {
    return 48 * channels + 8;
  }
  /// Four points of three columns of a panel's two filters.
  static constexpr std::uint32_t winograd_panel_bytes(std::uint32_t channels) {
    return 48 * channels;
  }
  /// How many tiles a scratch holds beside a panel. That of im2col holds none.
  static constexpr std::uint32_t winograd_tiles(std::uint32_t channels, std::uint32_t bytes) {
    return (bytes - std::min(bytes, winograd_panel_bytes(channels))) /
           winograd_tile_bytes(channels);
  }

  // Depthwise convolution.

  /// A cell is one column of so many rows, in 16 bytes.
  static constexpr std::uint32_t cell_rows = 2;

  static schema::Packing depthwise_packing(const schema::Window& window) {
    return {strip_lanes, 1, window.x().size(), padded_to(window.y().size(), cell_rows), 0};
  }

  /// The weights' cells, then the input's.
  static std::uint32_t depthwise_scratch(const schema::Window& window, std::uint32_t columns) {
    return checked_product(
        {padded_to(window.y().size(), cell_rows), window.x().size() + columns, 8});
  }

  /// Whether every window is one row or one column, of whole panels, with its taps evenly spaced in
  /// the input.
  static bool reads_lines(const schema::Window& window, const Image& input, const Image& output) {
    constexpr std::uint32_t most_pixels = 4;
    const auto is_inside = [](const Axis& axis, std::uint32_t outputs, std::uint32_t inputs) {
      return axis.pad() == 0 && position(axis, outputs - 1, axis.size() - 1) < inputs;
    };
    const bool is_column = window.x().size() == 1 && input.rows_held >= input.height;
    return output.width <= most_pixels && (is_column || window.y().size() == 1) &&
           output.channels % strip_lanes == 0 &&
           is_inside(window.y(), output.height, input.height) &&
           is_inside(window.x(), output.width, input.width);
  }

  /// Whether the columns of several rows can go through the 3x3 kernel as one stream.
  static bool can_stream(const schema::Window& window) {
    return window.y().size() == 3 && window.x().size() == 3 && window.x().stride() <= 2;
  }
  /// A cell, and a word for the third row.
  static constexpr std::uint32_t stream_column_bytes = 20;
  /// A row's columns, and where it comes from and goes.
  static constexpr std::uint32_t stream_row_bytes(std::uint32_t columns) {
    return columns * stream_column_bytes + 28;
  }
  /// The padding before the first row, and the rounding to four columns.
  static constexpr std::uint32_t stream_slack = 4 * stream_column_bytes;

 private:
  static Tiling with_winograd_if_quicker(const Layer& layer, const Tiling& im2col) {
    const std::uint32_t channels = narrow(layer.channels);
    if (layer.groups != 1 || layer.reads_unsigned ||
        !suits_winograd(layer.window, channels, narrow(layer.width))) {
      return im2col;
    }
    // The weights are transformed anew for each block of tiles. Beyond four, that gains little.
    const std::int64_t tiles = std::min<std::int64_t>(4, winograd_tiles(channels, 16 * kib));
    Tiling tiling = im2col;
    tiling.scratch_bytes = winograd_panel_bytes(channels) + tiles * winograd_tile_bytes(channels);
    return tiles != 0 && conv_cycles(layer, tiling, layer.height) <
                             conv_cycles(layer, im2col, layer.height)
               ? tiling
               : im2col;
  }

  static std::int64_t conv_cycles(const Layer& layer, const Tiling& tiling, std::int64_t rows) {
    const std::int64_t pairs =
        std::int64_t{tiling.packing.segments()} * tiling.packing.segment_depth() / 2;
    const std::int64_t panels = divide_up(layer.filters, tiling.packing.tile());
    if (tiling.has_paired_bias) {
      return rows * layer.width * (100 + 6 * pairs + panels * (64 + 11 * pairs));
    }
    const std::uint32_t channels = narrow(layer.channels);
    const std::int64_t block = suits_winograd(layer.window, channels, narrow(layer.width))
                                   ? winograd_tiles(channels, narrow(tiling.scratch_bytes))
                                   : 0;
    std::int64_t cycles = 0;
    if (block != 0) {
      const std::int64_t tiles = rows / 2 * divide_up(layer.width, winograd_width);
      cycles = tiles * (600 + 90 * layer.channels + layer.filters * (130 + 51 * layer.channels)) +
               divide_up(tiles, block) * layer.filters * (100 + 24 * layer.channels);
      rows %= 2;
    }
    const std::int64_t found = 160 + 60 * layer.rows_of_window();
    const std::int64_t four = found + 17 * pairs + panels * (50 + 56 * pairs / 3);
    const std::int64_t one = found + 7 * pairs + panels * (40 + 7 * pairs);
    const std::int64_t fours = tiling.tile_pixels == pixels ? rows * layer.width / pixels : 0;
    return cycles + layer.groups * (fours * four + (rows * layer.width - fours * pixels) * one);
  }

  static std::int64_t stream_columns(const Layer& layer, const Tiling& tiling) {
    return divide_up(layer.width, tiling.strips) * layer.window.x().stride() + 2;
  }

  static std::int64_t depthwise_cycles(const Layer& layer, const Tiling& tiling,
                                       std::int64_t rows) {
    const Axis& across = layer.window.x();
    const std::int64_t panels = divide_up(layer.filters, strip_lanes);
    if (can_stream(layer.window)) {
      const std::int64_t columns = stream_columns(layer, tiling);
      const std::int64_t block =
          std::max<std::int64_t>(tiling.scratch_bytes / stream_row_bytes(narrow(columns)), 1);
      const std::int64_t strip =
          300 * divide_up(rows, block) + rows * columns * (across.stride() == 1 ? 63 : 53);
      return panels * (tiling.strips * strip + rows * layer.width * 26);
    }
    const std::int64_t column = 16 * divide_up(layer.rows_of_window(), cell_rows);
    const std::int64_t pixel = 64 + column * (across.size() + across.stride());
    return panels *
           (tiling.strips * 8 * column + rows * (tiling.strips * 200 + layer.width * pixel));
  }
};

}  // namespace ingot::INGOT_DETAIL::catalogue
