#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ingot::compiler {

/// What the compiler assumes of a processor. It only guides packing and scheduling: any plan runs
/// on any build.
struct Target {
  std::string_view name;
  /// Floats in a vector.
  std::int64_t lanes;
  /// The matrix kernel's pixels per tile, for 1 to 4 vectors of filters; and its best width.
  std::array<std::int64_t, 4> tile_pixels;
  std::int64_t best_vectors;
  /// Float multiply-accumulates per cycle, at best.
  double peak_macs;
  /// A core's second-level cache; 0 where all of RAM is equally near.
  std::int64_t cache_bytes;
  /// Of buffers and constants.
  std::int64_t alignment;
  /// Whether the cores have one such cache between them, as small ARM cores do.
  bool shares_cache = false;

  /// Such a core has little flash, so weights are never enlarged for speed.
  bool is_microcontroller() const { return cache_bytes == 0; }
};

/// An empty name gives the host's best. Refuses an unknown one.
const Target& find_target(std::string_view name);

}  // namespace ingot::compiler
