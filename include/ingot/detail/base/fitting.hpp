#pragma once

// The job of fitting a frame into a model's input: converting, turning and resizing it.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/footprints.hpp"
#include "ingot/detail/base/pixel_layout.hpp"

namespace ingot::INGOT_DETAIL {

/// Every kernel can blend so many bytes of a row at once.
inline constexpr std::uint32_t least_window_bytes = 288;

/// A pixel's components are blended down the frame's rows and rounded to bytes, then blended across
/// its columns, and then turned into colours.
struct Fitting {
  FrameFormat format;
  /// The first of each serves luma, grey and RGB, and the second chroma.
  Footprints rows[2];
  Footprints columns[2];
  /// Whether the output's rows go with the entries of `columns`.
  bool is_transposed = false;
  /// Of the output: grey or RGB.
  std::uint32_t channels = 3;

  /// How many components the output needs.
  INGOT_INLINE std::uint32_t components() const {
    return format.pixels == PixelFormat::grey || (is_yuv(format.pixels) && channels == 1) ? 1 : 3;
  }
  std::size_t table_of(std::uint32_t component) const {
    return is_yuv(format.pixels) && component != 0 ? 1 : 0;
  }

  /// The bytes of a plane's rows that lie under those entries of `columns`.
  Range bytes_under(std::uint32_t plane, Range entries) const {
    const Component* const all = layout_of(format.pixels).components;
    const auto bytes_of = [&](std::size_t table) INGOT_LAMBDA {
      const Range samples = columns[table].under(entries);
      return Range{samples.begin * all[table].step, samples.end * all[table].step};
    };
    const Range bytes = bytes_of(plane == 0 ? 0 : 1);
    if (!is_yuv(format.pixels) || is_planar(format.pixels)) {
      return bytes;
    }
    const Range chroma = bytes_of(1);
    return {std::min(bytes.begin, chroma.begin), std::max(bytes.end, chroma.end)};
  }
};

/// A frame's axes, with the scales and offsets that a placement gives them.
struct FrameAxes {
  FrameAxis rows;
  FrameAxis columns;

  FrameAxes(const FrameFormat& format, const vision::Placement& placement) {
    const vision::Orientation turn = placement.orientation;
    const FrameAxis across{placement.scale, placement.offset.x,
                           turn.transposes ? format.height : format.width, turn.mirrors_x};
    const FrameAxis down{placement.scale * placement.stretch, placement.offset.y,
                         turn.transposes ? format.width : format.height, turn.mirrors_y};
    rows = turn.transposes ? across : down;
    columns = turn.transposes ? down : across;
  }
};

/// A plane, or those of its rows from `first_row` on.
struct PlaneRows {
  const std::uint8_t* bytes = nullptr;
  std::size_t row_stride = 0;
  std::uint32_t first_row = 0;

  PlaneRows() = default;
  PlaneRows(const std::byte* first, std::size_t stride, std::uint32_t row = 0)
      : bytes(reinterpret_cast<const std::uint8_t*>(first)), row_stride(stride), first_row(row) {}

  const std::uint8_t* row(std::uint32_t y) const { return bytes + (y - first_row) * row_stride; }
};

/// Where the colours go. Either a pixel's channels lie side by side, with no gap before the next;
/// or the image is the first of some planes.
struct Canvas {
  Image image;
  /// 0 unless there are planes.
  std::size_t plane_stride = 0;
  /// Blue comes first.
  bool is_reversed = false;
};

}  // namespace ingot::INGOT_DETAIL
