#pragma once

// For Cortex-M cores with neither the DSP extension nor Helium. Each filter's weights lie together.

#include <cstdint>
#include <string_view>

#include "ingot/detail/catalogue/cortex_m_int8.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

struct ThumbInt8 : CortexMInt8<ThumbInt8> {
  static constexpr std::string_view name = "Thumb int8";
  static constexpr Cores cores{"thumb"};

  static constexpr std::uint32_t filters = 4;
  static constexpr std::int64_t panel_instructions = 220;
  static constexpr double depth_instructions = 15;

  static schema::Packing conv_packing(const schema::Window& window, std::uint32_t channels) {
    const std::uint32_t depth = window.y().size() * window.x().size() * channels;
    return {filters, depth, 1, depth, 0};
  }

  static constexpr std::uint32_t cell_rows = 1;
  static constexpr std::int64_t cell_instructions = 24;

  /// Inputs are made unsigned, since only such loads take a constant offset.
  static schema::Packing depthwise_packing(const schema::Window& window) {
    const std::uint32_t taps = window.y().size() * window.x().size();
    return {strip_lanes, taps, 1, taps, 128};
  }

  /// The weights in words, then the input's cells, of a byte for each channel.
  static std::uint32_t depthwise_scratch(const schema::Window& window, std::uint32_t columns) {
    return checked_product({window.y().size(), 4 * window.x().size() + columns, strip_lanes});
  }
};

}  // namespace ingot::INGOT_DETAIL::catalogue
