// A camera's frame, where it lies in the caller's memory.
//
//     ingot::Frame nv12_720p(ingot::Span<const std::byte> luma, ingot::Span<const std::byte>
//     chroma,
//                            std::size_t row_stride) {
//       return {{ingot::PixelFormat::nv12, 1280, 720}, {{luma, row_stride}, {chroma, row_stride}}};
//     }
//
// Plans store the numbers of these enums, so they never change.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cstddef>
#include <cstdint>
#include <iterator>

#include "ingot/span.hpp"
#include "ingot/vision/geometry.hpp"

namespace ingot {

/// A name lists bytes in the order that they have in memory. Alpha is ignored.
enum class PixelFormat : std::uint8_t {
  grey,      ///< A byte for each pixel, from black at 0 to white at 255.
  rgb,       ///< Three bytes for each pixel.
  bgr,       ///< The same, as OpenCV has them.
  rgba,      ///< Four bytes for each pixel.
  bgra,      ///< The same. It is XRGB8888 to DRM and libcamera, which name the bits of a word.
  argb,      ///< The same.
  abgr,      ///< The same.
  rgb565,    ///< A little-endian word: from the top, 5 bits of red, 6 of green and 5 of blue.
  rgb565be,  ///< The same word, big-endian.
  yuyv,      ///< Four bytes for two pixels, which share their chroma.
  uyvy,      ///< The same.
  nv12,      ///< A plane of luma, and one with U and V for every 2 x 2 pixels.
  nv21,      ///< The same, with V first.
  i420,      ///< A plane of luma, then one of U and one of V for every 2 x 2 pixels.
};

/// Which of ITU-R's recommendations says what colours YUV stands for.
enum class YuvMatrix : std::uint8_t {
  bt601,  ///< That of most cameras, and of JPEG.
  bt709,  ///< That of high-definition video.
};

/// What a camera delivers.
struct FrameFormat {
  PixelFormat pixels = PixelFormat::grey;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  /// These two matter only for YUV. Luma runs from 16 to 235, unless the range is full.
  YuvMatrix matrix = YuvMatrix::bt601;
  bool full_range = false;
};

struct Plane {
  Span<const std::byte> bytes;
  /// From one row to the next; 0 means that they are packed.
  std::size_t row_stride = 0;
};

inline constexpr std::size_t max_planes = 3;

struct Frame {
  FrameFormat format;
  /// A plane that is left empty follows the one before it in the same bytes, as in a single buffer
  /// of V4L2. It has the first plane's stride, or half of that in i420.
  Plane planes[max_planes];
};

/// How a plan takes a camera's frame.
struct Camera {
  FrameFormat format;
  /// That of the model's own input, which a decoder needs.
  vision::Size input;
  /// Its `to_picture` maps a point or box of the model's to the frame, as the camera delivered it.
  vision::Placement placement;
};

inline namespace INGOT_BUILD {

/// The format's name as --camera spells it; null for a value that is no format.
constexpr const char* name_of(PixelFormat format) {
  constexpr const char* names[] = {"grey",   "rgb",      "bgr",  "rgba", "bgra", "argb", "abgr",
                                   "rgb565", "rgb565be", "yuyv", "uyvy", "nv12", "nv21", "i420"};
  const auto index = static_cast<std::size_t>(format);
  return index < std::size(names) ? names[index] : nullptr;
}

}  // namespace INGOT_BUILD
}  // namespace ingot

#endif
#include "ingot/detail/config/epilogue.hpp"
