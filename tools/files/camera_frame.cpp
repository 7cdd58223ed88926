#include "files/camera_frame.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "compiler/refusal.hpp"
#include "ingot/vision/frame_bytes.hpp"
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

}  // namespace

bool is_as_delivered(const Picture& picture, const Camera& camera) {
  return picture.width == camera.format.width && picture.height == camera.format.height;
}

compiler::Bytes to_frame(const Picture& picture, const Camera& camera) {
  const RgbBytes rgb = as_sensed(picture, camera);
  const vision::Size size = camera.placement.picture;
  compiler::Bytes frame(vision::packed_bytes(camera.format));
  if (const Status status =
          vision::pack({rgb.data(), size, 3, std::size_t{3} * size.width}, camera.format, frame);
      !status) {
    compiler::refuse("{}", status.error().message());
  }
  return frame;
}

}  // namespace ingot::files
