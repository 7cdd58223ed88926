// The bytes of a frame: how many it needs, whether it has them, and making them from a picture.
//
//     using namespace ingot::vision;
//     constexpr ingot::FrameFormat camera{ingot::PixelFormat::nv12, 640, 480};
//     std::byte bytes[packed_bytes(camera)];
//     ingot::Result<ingot::Frame> as_if_filmed(const Picture& picture) {
//       return pack(picture, camera, bytes);
//     }
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/colour.hpp"
#include "ingot/detail/base/pixel_layout.hpp"
#include "ingot/frame.hpp"
#include "ingot/status.hpp"
#include "ingot/vision/resample.hpp"

namespace ingot::vision {

/// The size of a frame with no padding; 0 for a format that is unknown, empty or too large.
INGOT_PER_BUILD constexpr std::size_t packed_bytes(const FrameFormat& format) {
  return ingot::detail::is_sound(format) ? ingot::detail::frame_bytes(format) : 0;
}

/// Fails unless the frame's planes hold all its rows.
INGOT_PER_BUILD inline Status check(const Frame& frame) {
  return ingot::detail::planes_of(frame).error();
}

namespace detail {

/// One of red, green and blue, or of Y, U and V, for the mean of a block of pixels.
INGOT_PER_BUILD inline std::uint8_t component_of(const Picture& picture, const FrameFormat& format,
                                                 std::size_t component, int left, int top,
                                                 Size block) {
  std::array<float, 3> rgb{};
  for (const int y : {top, std::min(top + block.height, picture.size.height) - 1}) {
    for (const int x : {left, std::min(left + block.width, picture.size.width) - 1}) {
      const std::uint8_t* pixel = picture.pixels +
                                  static_cast<std::size_t>(y) * picture.row_stride +
                                  std::ptrdiff_t{x} * picture.channels;
      for (std::size_t channel = 0; channel < 3; ++channel) {
        rgb[channel] += static_cast<float>(pixel[picture.channels == 1 ? 0 : channel]) / 4;
      }
    }
  }
  const auto shares = ingot::detail::luma_shares[static_cast<std::size_t>(format.matrix)];
  const auto red = static_cast<float>(shares.red);
  const auto blue = static_cast<float>(shares.blue);
  const float luma = rgb[1] + red * (rgb[0] - rgb[1]) + blue * (rgb[2] - rgb[1]);
  float value = format.pixels == PixelFormat::grey ? luma : rgb[component];
  if (ingot::detail::is_yuv(format.pixels) && component == 0) {
    value = format.full_range ? luma : 16 + luma * (219.0F / 255);
  } else if (ingot::detail::is_yuv(format.pixels)) {
    const float difference =
        component == 1 ? (rgb[2] - luma) / (1 - blue) : (rgb[0] - luma) / (1 - red);
    value = 128 + difference * (format.full_range ? 0.5F : 112.0F / 255);
  }
  return static_cast<std::uint8_t>(std::min(value + 0.5F, 255.0F));
}

}  // namespace detail

/// Writes the frame in which a camera would deliver a picture of its own size, such as a photograph
/// to enrol with a plan that takes only frames. It is not tuned.
INGOT_PER_BUILD inline Result<Frame> pack(const Picture& picture, const FrameFormat& format,
                                          Span<std::byte> bytes) {
  namespace engine = ingot::detail;
  using engine::operator<<;
  const Frame frame{format, {{bytes}}};
  const Result<engine::Planes> planes = engine::planes_of(frame);
  if (!planes) {
    return planes.error();
  }
  if (picture.size.width != static_cast<int>(format.width) ||
      picture.size.height != static_cast<int>(format.height)) {
    return Error(ErrorCode::wrong_tensor) << "a picture to pack must have the frame's size";
  }
  const bool has_fields = engine::is_rgb565(format.pixels);
  std::fill_n(bytes.data(), packed_bytes(format), has_fields ? std::byte{0} : std::byte{255});
  for (std::size_t index = 0; index < (format.pixels == PixelFormat::grey ? 1 : 3); ++index) {
    const engine::Component place = engine::layout_of(format.pixels).components[index];
    const Size block{engine::is_yuv(format.pixels) && index != 0 ? 2 : 1, place.plane != 0 ? 2 : 1};
    for (int y = 0; y < picture.size.height; y += block.height) {
      auto* const row =
          (*planes)[place.plane].row<std::uint8_t>(static_cast<std::uint32_t>(y / block.height));
      for (int x = 0; x < picture.size.width; x += block.width) {
        const unsigned value = detail::component_of(picture, format, index, x, y, block);
        std::uint8_t* const to = row + place.offset + std::ptrdiff_t{x / block.width} * place.step;
        if (!has_fields) {
          *to = static_cast<std::uint8_t>(value);
          continue;
        }
        constexpr unsigned shifts[] = {11, 5, 0};
        const unsigned bits = (value * (index == 1 ? 63 : 31) + 127) / 255 << shifts[index];
        const std::size_t high = format.pixels == PixelFormat::rgb565 ? 1 : 0;
        to[high] |= static_cast<std::uint8_t>(bits >> 8U);
        to[1 - high] |= static_cast<std::uint8_t>(bits);
      }
    }
  }
  return frame;
}

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
