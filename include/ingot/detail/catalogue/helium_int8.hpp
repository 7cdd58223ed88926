#pragma once

// For Cortex-M cores with Helium, which multiplies 16 depths at once.

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "ingot/detail/catalogue/cortex_m_int8.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

struct HeliumInt8 : CortexMInt8<HeliumInt8> {
  static constexpr std::string_view name = "Helium int8";
  static constexpr Cores cores{"helium"};
  static constexpr std::uint32_t lanes() { return 4; }

  static constexpr std::uint32_t filters = 4;
  static constexpr std::int64_t panel_instructions = 16;
  static constexpr double depth_instructions = 10.0 / 16;

  static schema::Packing conv_packing(const schema::Window& window, std::uint32_t channels) {
    const std::uint32_t depth = window.y().size() * window.x().size() * channels;
    return {filters, 16, 1, padded_to(depth, 16), 0};
  }

  static constexpr std::uint32_t cell_rows = 4;
  static constexpr std::int64_t cell_instructions = 3;
  /// With these between the channels' planes, a 3x3 kernel reaches all four from one pointer.
  static constexpr std::uint32_t plane_words = 64;
  /// The cells past a window that its last vector may read. Their weights are zero.
  static constexpr std::uint32_t slack = 3;

  static schema::Packing depthwise_packing(const schema::Window& window) {
    return {strip_lanes, cell_rows, window.x().size(), padded_to(window.y().size(), cell_rows), 0};
  }

  /// A plane for each channel: the weights' cells and the input's, each with its slack.
  static std::uint32_t depthwise_scratch(const schema::Window& window, std::uint32_t columns) {
    constexpr std::uint32_t cell_bytes = cell_rows * strip_lanes;
    const std::uint32_t bytes = checked_product(
        {padded_to(window.y().size(), cell_rows), window.x().size() + columns, strip_lanes});
    return std::max(bytes + 2 * slack * cell_bytes, plane_words * cell_bytes);
  }
};

}  // namespace ingot::INGOT_DETAIL::catalogue
