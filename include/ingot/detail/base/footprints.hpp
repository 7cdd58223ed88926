#pragma once

// Which samples of a frame lie under each pixel of a model's input, along one axis.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/base/colour.hpp"
#include "ingot/detail/base/image.hpp"

namespace ingot::INGOT_DETAIL {

/// How many times a table can shrink a frame.
inline constexpr std::uint32_t max_shrinking = 64;
inline constexpr std::uint32_t max_taps = max_shrinking + 2;

/// A table with an entry for each pixel: its first sample in 16 bits, then a weight for that and
/// each further sample. The first samples never fall, or else never rise.
struct Footprints {
  const std::uint8_t* entries = nullptr;
  std::uint32_t taps = 0;

  static constexpr std::size_t header_bytes = sizeof(std::uint16_t);

  INGOT_INLINE static std::uint32_t first_of(const std::uint8_t* entry) {
    std::uint16_t first = 0;
    std::memcpy(&first, entry, sizeof first);
    return first;
  }

  std::size_t entry_bytes() const { return header_bytes + taps; }
  const std::uint8_t* entry(std::uint32_t pixel) const { return entries + pixel * entry_bytes(); }
  Footprints from(std::uint32_t pixel) const {
    return taps == 0 ? *this : Footprints{entry(pixel), taps};
  }

  /// The samples under some pixels, of which there must be one.
  INGOT_INLINE Range under(Range pixels) const {
    const std::uint32_t one = first_of(entry(pixels.begin));
    const std::uint32_t other = first_of(entry(pixels.end - 1));
    return {std::min(one, other), std::max(one, other) + taps};
  }
};

/// The stretch of an axis that lies under one pixel. It is never narrower than a pixel of the
/// frame. So weighting by cover averages areas when shrinking, and interpolates linearly when
/// enlarging.
struct Footprint {
  static constexpr int fraction_bits = 12;
  std::int64_t from = 0;
  std::int64_t to = 0;
  /// 1 where a sample serves two pixels of the frame.
  int subsampling = 0;

  bool empty() const { return to <= from; }

  /// Those whose weight does not round to 0, and any between them.
  Range samples() const {
    const std::int64_t half = (to - from) / 2;
    const int bits = fraction_bits + subsampling;
    return {static_cast<std::uint32_t>((from + (to - from - half - 1) / blend_one) >> bits),
            static_cast<std::uint32_t>(((to - half / blend_one - 1) >> bits) + 1)};
  }

  /// The weights of all samples before that one. Rounding these keeps their total exact.
  int weight_before(std::uint32_t sample) const {
    const std::int64_t edge = std::int64_t{sample} << (fraction_bits + subsampling);
    const std::int64_t length = to - from;
    return static_cast<int>(((std::clamp(edge, from, to) - from) * blend_one + length / 2) /
                            length);
  }
  int weight(std::uint32_t sample) const {
    return weight_before(sample + 1) - weight_before(sample);
  }
};

/// An axis of `extent` pixels is mirrored or not, magnified by `scale`, and seen from `offset` on.
struct FrameAxis {
  float scale = 1;
  float offset = 0;
  std::uint32_t extent = 0;
  bool is_mirrored = false;

  /// Empty for a pixel that is mostly outside the frame, unless it is the only one that shows it.
  /// Out of line, so that all its callers get one answer even under -ffast-math.
  INGOT_NOINLINE Footprint footprint(std::uint32_t pixel, int subsampling = 0) const {
    constexpr std::int64_t one = std::int64_t{1} << Footprint::fraction_bits;
    constexpr float farthest = 0x1p50F;
    // No sum follows a product here, so every compiler rounds alike.
    const float pitch = static_cast<float>(one) / scale;
    const float position = (static_cast<float>(pixel) + 0.5F + offset) * pitch;
    if (!(pitch > 0 && pitch < farthest && position >= 0 && position < farthest)) {
      return {};
    }
    const auto centre = static_cast<std::int64_t>(position);
    const auto width = static_cast<std::int64_t>(pitch);
    const std::int64_t end = extent * one;
    if (centre > end && centre >= width) {
      return {};
    }
    const std::int64_t radius = std::max(width, one) / 2;
    const std::int64_t from = std::max<std::int64_t>(centre - radius, 0);
    const std::int64_t to = std::min(centre + radius, end);
    return is_mirrored ? Footprint{end - to, end - from, subsampling}
                       : Footprint{from, to, subsampling};
  }

  /// Those of so many pixels that show the frame.
  Range covered(std::uint32_t pixels) const {
    Range range{0, pixels};
    while (!range.empty() && footprint(range.begin).empty()) {
      ++range.begin;
    }
    while (!range.empty() && footprint(range.end - 1).empty()) {
      --range.end;
    }
    return range;
  }

  bool fits_tables() const { return scale * max_shrinking >= 1 - 1.0F / 1024 && extent <= 0xFFFF; }

  /// The most that any of these covered pixels has.
  std::uint32_t taps(Range pixels, int subsampling) const {
    std::uint32_t most = 1;
    for (std::uint32_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
      most = std::max(most, footprint(pixel, subsampling).samples().size());
    }
    return most;
  }

  /// Writes the entries of these covered pixels, which have at most so many taps.
  Footprints tabulate(Range pixels, int subsampling, std::uint32_t most_taps,
                      std::uint8_t* entries) const {
    const std::uint32_t last_first = ((extent - 1) >> subsampling) + 1 - most_taps;
    std::uint8_t* next = entries;
    for (std::uint32_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
      const Footprint under = footprint(pixel, subsampling);
      const std::uint32_t first = std::min(under.samples().begin, last_first);
      *next++ = static_cast<std::uint8_t>(first);
      *next++ = static_cast<std::uint8_t>(first >> 8U);
      int before = 0;
      for (std::uint32_t tap = 1; tap <= most_taps; ++tap) {
        const int total = tap == most_taps ? blend_one : under.weight_before(first + tap);
        *next++ = static_cast<std::uint8_t>(total - before);
        before = total;
      }
    }
    return {entries, most_taps};
  }
};

}  // namespace ingot::INGOT_DETAIL
