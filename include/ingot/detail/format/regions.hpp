#pragma once

// The separate blocks of RAM that a plan was compiled for. They follow one another in its offsets.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "ingot/detail/format/schema.hpp"
#include "ingot/region.hpp"

namespace ingot::INGOT_DETAIL {

/// The interpreter object holds a pointer for each.
inline constexpr std::uint32_t max_regions = 4;
/// Of each region's size, so that offsets are aligned alike in the regions and in one arena.
inline constexpr std::uint32_t region_multiple = 64;
/// The name of the one that --state-apart adds.
inline constexpr std::string_view state_region = "state";

inline std::uint32_t region_count(const schema::Plan& plan) {
  return plan.regions() == nullptr ? 0 : plan.regions()->size();
}

inline RegionInfo region_at(const schema::Plan& plan, std::size_t index) {
  if (index >= region_count(plan)) {
    return {};
  }
  const schema::RamRegion& region = *plan.regions()->Get(static_cast<std::uint32_t>(index));
  return {text_of(region.name()), region.bytes()};
}

/// Whether they are few enough, and add up to the arena.
inline bool has_sound_regions(const schema::Plan& plan) {
  std::uint32_t left = plan.arena_bytes();
  for (std::uint32_t index = 0; index < region_count(plan); ++index) {
    const std::uint32_t bytes = plan.regions()->Get(index)->bytes();
    if (index == max_regions || bytes == 0 || bytes > left || bytes % region_multiple != 0) {
      return false;
    }
    left -= bytes;
  }
  return left == 0 || region_count(plan) == 0;
}

}  // namespace ingot::INGOT_DETAIL
