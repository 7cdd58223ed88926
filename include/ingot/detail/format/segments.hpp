#pragma once

// Reading the table of an Int16Lookup.

#include <cstdint>

#include "ingot/detail/config/attributes.hpp"

namespace ingot::INGOT_DETAIL {

/// The entries for an Int8 output are in so small a part of its step.
inline constexpr int byte_entry_bits = 8;

struct LookupSegment {
  static constexpr std::uint32_t most_spacing_bits = 15;

  std::uint32_t first;
  std::uint32_t spacing_bits;

  static INGOT_INLINE LookupSegment of(std::uint32_t word) { return {word / 16, word % 16}; }
  std::uint32_t word() const { return first * 16 + spacing_bits; }

  /// The value at `offset` from the segment's start.
  INGOT_INLINE std::int32_t interpolate(const std::int16_t* entries, std::uint32_t offset) const {
    const std::uint32_t scaled = offset << (most_spacing_bits - spacing_bits);
    const std::int16_t* pair = entries + first + (scaled >> most_spacing_bits);
    const auto past = static_cast<std::int32_t>(scaled % (1U << most_spacing_bits));
    return pair[0] +
           (((pair[1] - pair[0]) * past + (1 << (most_spacing_bits - 1))) >> most_spacing_bits);
  }
};

}  // namespace ingot::INGOT_DETAIL
