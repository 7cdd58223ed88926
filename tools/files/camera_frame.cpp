#include "files/camera_frame.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "ingot/vision/resample.hpp"

namespace ingot::files {
namespace {

using RgbBytes = std::vector<std::uint8_t>;

RgbBytes as_sensed(const Picture& picture, const Camera& camera) {
  RgbBytes given(picture.pixels.size());
  std::transform(picture.pixels.begin(), picture.pixels.end(), given.begin(),
                 [&](std::uint16_t value) { return picture.has_16_bits ? value >> 8U : value; });
  if (is_as_delivered(picture, camera)) {
    return given;
  }
  vision::Orientation back = camera.placement.orientation;
  if (back.transposes) {
    std::swap(back.mirrors_x, back.mirrors_y);
  }
  const vision::Size size{static_cast<int>(picture.width), static_cast<int>(picture.height)};
  const vision::Size sensor = camera.placement.picture;
  RgbBytes sensed(std::size_t{3} * sensor.width * sensor.height);
  vision::resample(vision::Picture{given.data(), size, 3, 3 * picture.width},
                   vision::fit_into(size, sensor, vision::Fit::stretch, back), {sensor},
                   sensed.data());
  return sensed;
}

/// Y, U and V; or for grey, luma.
std::array<double, 3> yuv_of(const std::array<double, 3>& rgb, const FrameFormat& format) {
  const detail::LumaShares share = detail::luma_shares[static_cast<std::size_t>(format.matrix)];
  const double luma =
      share.red * rgb[0] + (1 - share.red - share.blue) * rgb[1] + share.blue * rgb[2];
  const bool is_full = format.full_range || format.pixels == PixelFormat::grey;
  const double chroma = is_full ? 0.5 : 112.0 / 255;
  return {is_full ? luma : 16 + luma * 219 / 255, 128 + chroma * (rgb[2] - luma) / (1 - share.blue),
          128 + chroma * (rgb[0] - luma) / (1 - share.red)};
}

compiler::Bytes rgb565_of(const RgbBytes& rgb, bool is_big_endian) {
  const auto field = [](unsigned byte, unsigned most) { return (byte * most + 127) / 255; };
  compiler::Bytes frame;
  for (std::size_t at = 0; at < rgb.size(); at += 3) {
    const unsigned bits =
        field(rgb[at], 31) << 11U | field(rgb[at + 1], 63) << 5U | field(rgb[at + 2], 31);
    frame.push_back(static_cast<std::byte>(is_big_endian ? bits >> 8U : bits));
    frame.push_back(static_cast<std::byte>(is_big_endian ? bits : bits >> 8U));
  }
  return frame;
}

}  // namespace

bool is_as_delivered(const Picture& picture, const Camera& camera) {
  return picture.width == camera.format.width && picture.height == camera.format.height;
}

compiler::Bytes to_frame(const Picture& picture, const Camera& camera) {
  const FrameFormat& format = camera.format;
  const RgbBytes rgb = as_sensed(picture, camera);
  if (detail::is_rgb565(format.pixels)) {
    return rgb565_of(rgb, format.pixels == PixelFormat::rgb565be);
  }
  // Alpha is opaque.
  compiler::Bytes frame(detail::frame_bytes(format), std::byte{0xFF});
  const detail::Planes planes = *detail::planes_of({format, {{frame}}});
  const bool is_grey = format.pixels == PixelFormat::grey;
  const bool has_luma = is_grey || detail::is_yuv(format.pixels);
  for (std::size_t index = 0; index < (is_grey ? 1 : 3); ++index) {
    const detail::Component component = detail::layout_of(format.pixels).components[index];
    const std::uint32_t across = has_luma && index != 0 ? 2 : 1;
    const std::uint32_t down = component.plane != 0 ? 2 : 1;
    for (std::uint32_t y = 0; y < format.height / down; ++y) {
      std::uint8_t* const row = planes[component.plane].row<std::uint8_t>(y) + component.offset;
      for (std::size_t x = 0; x < format.width / across; ++x) {
        const std::uint8_t* first = &rgb[3 * (std::size_t{y} * down * format.width + x * across)];
        const std::uint8_t* below = first + std::size_t{3} * (down - 1) * format.width;
        const std::size_t right = std::size_t{3} * (across - 1);
        std::array<double, 3> mean{};
        for (std::size_t at = 0; at < 3; ++at) {
          mean[at] = (first[at] + first[at + right] + below[at] + below[at + right]) / 4.0;
        }
        const double value = (has_luma ? yuv_of(mean, format) : mean)[index];
        row[x * component.step] = static_cast<std::uint8_t>(std::min(value + 0.5, 255.0));
      }
    }
  }
  return frame;
}

}  // namespace ingot::files
