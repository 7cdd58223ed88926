// For LD_PRELOAD: a multi-planar camera at $MOCK_NODE, which shows the NV12 frames of $MOCK_FRAMES
// in turn. They have the size that the program asks for. Its first frame is flagged as damaged.

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <vector>

#include "mock_camera.hpp"

namespace face_recognise {
namespace {

struct PreloadedCamera : MockCamera {
  PreloadedCamera() : MockCamera(std::getenv("MOCK_NODE")) {
    std::ifstream file(std::getenv("MOCK_FRAMES"), std::ios::binary);
    frames.assign(std::istreambuf_iterator<char>(file), {});
    capabilities = V4L2_CAP_VIDEO_CAPTURE_MPLANE | V4L2_CAP_STREAMING;
    formats = {V4L2_PIX_FMT_NV12M};
    script = {Event::flagged};
    picture = [this](std::uint32_t number, std::size_t place) {
      const std::size_t start =
          std::size_t{width} * height * 3 / 2 * (number == 0 ? 0 : number - 1);
      return static_cast<std::uint8_t>(frames[(start + place) % frames.size()]);
    };
  }

  std::vector<char> frames;
} preloaded_camera;

}  // namespace
}  // namespace face_recognise
