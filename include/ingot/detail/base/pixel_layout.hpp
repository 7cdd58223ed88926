#pragma once

// Where each format of frame keeps its samples.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>

#include "ingot/detail/base/image.hpp"
#include "ingot/frame.hpp"
#include "ingot/status.hpp"

namespace ingot::INGOT_DETAIL {

/// It keeps a frame under 2 GiB, and a position within 16 bits.
inline constexpr std::uint32_t max_frame_side = 16384;

/// Red, green or blue; or Y, U or V. Sample i of a row is the byte at offset + i x step.
struct Component {
  std::uint8_t plane = 0;
  std::uint8_t offset = 0;
  std::uint8_t step = 1;
};

struct PixelLayout {
  /// Those of grey are one and the same. Those of RGB565 are fields of one word.
  Component components[3];
};

inline constexpr PixelLayout pixel_layouts[] = {
    {{{0, 0, 1}, {0, 0, 1}, {0, 0, 1}}},  // grey
    {{{0, 0, 3}, {0, 1, 3}, {0, 2, 3}}},  // rgb
    {{{0, 2, 3}, {0, 1, 3}, {0, 0, 3}}},  // bgr
    {{{0, 0, 4}, {0, 1, 4}, {0, 2, 4}}},  // rgba
    {{{0, 2, 4}, {0, 1, 4}, {0, 0, 4}}},  // bgra
    {{{0, 1, 4}, {0, 2, 4}, {0, 3, 4}}},  // argb
    {{{0, 3, 4}, {0, 2, 4}, {0, 1, 4}}},  // abgr
    {{{0, 0, 2}, {0, 0, 2}, {0, 0, 2}}},  // rgb565
    {{{0, 0, 2}, {0, 0, 2}, {0, 0, 2}}},  // rgb565be
    {{{0, 0, 2}, {0, 1, 4}, {0, 3, 4}}},  // yuyv
    {{{0, 1, 2}, {0, 0, 4}, {0, 2, 4}}},  // uyvy
    {{{0, 0, 1}, {1, 0, 2}, {1, 1, 2}}},  // nv12
    {{{0, 0, 1}, {1, 1, 2}, {1, 0, 2}}},  // nv21
    {{{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},  // i420
};

inline constexpr std::size_t pixel_format_count = std::size(pixel_layouts);

constexpr const PixelLayout& layout_of(PixelFormat format) {
  return pixel_layouts[static_cast<std::size_t>(format)];
}

constexpr bool is_rgb565(PixelFormat format) {
  return format == PixelFormat::rgb565 || format == PixelFormat::rgb565be;
}

/// Then a sample of chroma serves two columns.
constexpr bool is_yuv(PixelFormat format) {
  return format >= PixelFormat::yuyv;
}

/// Then it serves two rows as well.
constexpr bool is_planar(PixelFormat format) {
  return format >= PixelFormat::nv12;
}

constexpr std::uint32_t plane_count(PixelFormat format) {
  return format == PixelFormat::i420 ? 3 : is_planar(format) ? 2 : 1;
}

constexpr bool is_sound(const FrameFormat& format) {
  return format.pixels <= PixelFormat::i420 && format.matrix <= YuvMatrix::bt709 &&
         format.width - 1 < max_frame_side && format.height - 1 < max_frame_side;
}

constexpr std::uint32_t plane_height(const FrameFormat& format, std::uint32_t plane) {
  return plane == 0 ? format.height : (format.height + 1) / 2;
}

constexpr std::uint32_t plane_row_bytes(const FrameFormat& format, std::uint32_t plane) {
  const Component last = layout_of(format.pixels).components[plane == 1 ? 1 : 2];
  const bool has_chroma = is_yuv(format.pixels) && last.plane == plane;
  return has_chroma ? (format.width + 1) / 2 * last.step
                    : format.width * layout_of(format.pixels).components[0].step;
}

/// The size of a frame whose rows and planes are packed.
constexpr std::uint32_t frame_bytes(const FrameFormat& format) {
  std::uint32_t bytes = 0;
  for (std::uint32_t plane = 0; plane < plane_count(format.pixels); ++plane) {
    bytes += plane_height(format, plane) * plane_row_bytes(format, plane);
  }
  return bytes;
}

/// Each is rows of `width` bytes, to be read only. Those that the format lacks are absent.
using Planes = std::array<Image, max_planes>;

inline Image plane_at(const std::byte* first_row, std::size_t row_stride, const FrameFormat& format,
                      std::uint32_t plane) {
  const std::uint32_t height = plane_height(format, plane);
  return {const_cast<std::byte*>(first_row),
          row_stride,
          height,
          plane_row_bytes(format, plane),
          1,
          1,
          height,
          Type::UInt8};
}

/// The stride of chroma that follows luma in one buffer.
constexpr std::size_t chroma_stride(const FrameFormat& format, std::size_t luma_stride) {
  return format.pixels == PixelFormat::i420
             ? (luma_stride + 1) / 2
             : std::max<std::size_t>(luma_stride, plane_row_bytes(format, 1));
}

/// Finds a frame's planes, and proves that its bytes hold them.
inline Result<Planes> planes_of(const Frame& frame) {
  const FrameFormat& format = frame.format;
  Error error(ErrorCode::wrong_tensor);
  if (!is_sound(format)) {
    return error << "a frame needs a known format, and sides from 1 to " << max_frame_side;
  }
  Planes planes{};
  Span<const std::byte> rest;
  for (std::uint32_t index = 0; index < plane_count(format.pixels); ++index) {
    Plane plane = frame.planes[index];
    const std::size_t row_bytes = plane_row_bytes(format, index);
    const std::size_t rows = plane_height(format, index);
    if (index != 0 && plane.bytes.empty()) {
      const std::size_t before = planes[index - 1].row_stride;
      const std::size_t usual = index == 1 ? chroma_stride(format, before) : before;
      plane = {rest, plane.row_stride == 0 ? usual : plane.row_stride};
    }
    const std::size_t stride = plane.row_stride == 0 ? row_bytes : plane.row_stride;
    const std::size_t size = plane.bytes.size();
    if (stride < row_bytes || size < row_bytes || (size - row_bytes) / stride < rows - 1) {
      return error << "plane " << index << " of " << name_of(format.pixels) << " needs " << rows
                   << " rows of " << row_bytes << " bytes, but got " << size
                   << " bytes with a row stride of " << stride;
    }
    planes[index] = plane_at(plane.bytes.data(), stride, format, index);
    const std::size_t used = size / stride < rows ? size : rows * stride;
    rest = {plane.bytes.data() + used, size - used};
  }
  return planes;
}

}  // namespace ingot::INGOT_DETAIL
