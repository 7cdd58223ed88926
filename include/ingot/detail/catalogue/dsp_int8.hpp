#pragma once

// For Cortex-M cores with the DSP extension, which multiplies pairs of 16 bits.

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "ingot/detail/catalogue/cortex_m_int8.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

struct DspInt8 : CortexMInt8<DspInt8> {
  static constexpr std::string_view name = "DSP int8";
  static constexpr Cores cores{"dsp"};

  static constexpr std::uint32_t filters = 2;
  static constexpr std::uint32_t pixels = 4;

  /// Each row of the window is a segment of whole pairs.
  static schema::Packing conv_packing(const schema::Window& window, std::uint32_t channels) {
    return {filters, 1, window.y().size(), padded_to(window.x().size() * channels, 2), 0};
  }

  /// So many patches in 16 bits, and unless `is_pointwise`, one segment of each in bytes.
  static std::uint32_t conv_scratch(const schema::Packing& packing, std::uint32_t patches,
                                    bool is_pointwise) {
    return checked_product(
        {patches, 2 * packing.segments() + (is_pointwise ? 0 : 1), packing.segment_depth()});
  }

  static bool has_conv_scratch(const schema::Int8Conv& conv, const schema::Step& step) {
    return scratch_bytes(step) >= conv_scratch(*conv.packing(), 1, is_pointwise(conv, step));
  }

  static Tiling conv_tiling(const Layer& layer, bool is_frugal) {
    Tiling tiling{conv_packing(layer.window, narrow(layer.channels))};
    // Four pixels at once are a third faster, which is worth a few times a row of the output.
    const std::int64_t affordable = std::max(8 * kib, layer.width * layer.filters);
    const bool takes_four =
        layer.height * layer.width >= pixels &&
        (!is_frugal || conv_scratch(tiling.packing, pixels, layer.is_pointwise) <= affordable);
    tiling.tile_pixels = takes_four ? pixels : 1;
    tiling.scratch_bytes =
        conv_scratch(tiling.packing, narrow(tiling.tile_pixels), layer.is_pointwise);
    return tiling;
  }

  static std::int64_t conv_instructions(const Layer& layer, const Tiling& tiling,
                                        std::int64_t rows) {
    const std::int64_t pairs =
        std::int64_t{tiling.packing.segments()} * tiling.packing.segment_depth() / 2;
    const std::int64_t panels = divide_up(layer.filters, filters);
    const std::int64_t rows_found = 60 * (layer.rows_of_window() + 1);
    const std::int64_t four = rows_found + 15 * pairs + panels * (50 + 27 * pairs / 2);
    const std::int64_t one = rows_found + 5 * pairs + panels * (25 + 5 * pairs);
    const std::int64_t fours = tiling.tile_pixels == pixels ? rows * layer.width / pixels : 0;
    return layer.groups * (fours * four + (rows * layer.width - fours * pixels) * one);
  }

  /// A cell is one column of so many rows, in 16 bytes.
  static constexpr std::uint32_t cell_rows = 2;
  static constexpr std::int64_t cell_instructions = 8;

  static schema::Packing depthwise_packing(const schema::Window& window) {
    return {strip_lanes, 1, window.x().size(), padded_to(window.y().size(), cell_rows), 0};
  }

  /// The weights' cells, then the input's.
  static std::uint32_t depthwise_scratch(const schema::Window& window, std::uint32_t columns) {
    return checked_product(
        {padded_to(window.y().size(), cell_rows), window.x().size() + columns, 8});
  }
};

}  // namespace ingot::INGOT_DETAIL::catalogue
