#include <doctest/doctest.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <ingot/detail/base/pixel_layout.hpp>
#include <optional>
#include <stdexcept>
#include <string>

#include "mock_camera.hpp"
#include "v4l2_source.hpp"

namespace face_recognise {
namespace {

using doctest::Contains;
using ingot::PixelFormat;
using Event = MockCamera::Event;

constexpr std::uint32_t multi_planar = V4L2_CAP_VIDEO_CAPTURE_MPLANE | V4L2_CAP_STREAMING;

std::uint8_t pattern(std::uint32_t number, std::size_t place) {
  return static_cast<std::uint8_t>(number + place % 251);
}

struct Bench : MockCamera {
  Bench() : MockCamera("video" + std::to_string(getpid())) { picture = pattern; }

  V4l2Source& open(const std::optional<ingot::FrameFormat>& wanted = {}) {
    return source.emplace(path, wanted);
  }

  /// The number of the next frame, all of whose bytes must be where the frame says.
  std::uint32_t next_number() {
    const ingot::Frame* frame = source->next(stop);
    REQUIRE(frame != nullptr);
    const ingot::detail::Planes planes = *ingot::detail::planes_of(*frame);
    const std::uint32_t number = *planes[0].row<std::uint8_t>(0);
    std::size_t place = 0;
    std::size_t wrong = 0;
    for (const ingot::detail::Image& plane : planes) {
      for (std::uint32_t row = 0; row < plane.height; ++row) {
        for (std::uint32_t byte = 0; byte < plane.width; ++byte) {
          wrong += plane.row<std::uint8_t>(row)[byte] == pattern(number, place++) ? 0 : 1;
        }
      }
    }
    CHECK(place == ingot::detail::frame_bytes(frame->format));
    CHECK(wrong == 0);
    return number;
  }

  std::optional<V4l2Source> source;
  StopFlag stop = 0;
};

TEST_CASE("frames arrive whole through either API, with padded rows and planes apart") {
  struct Case {
    bool is_multi_planar;
    std::uint32_t code;
    PixelFormat pixels;
  };
  for (const Case each : {Case{false, V4L2_PIX_FMT_NV12, PixelFormat::nv12},
                          Case{false, V4L2_PIX_FMT_YUV420, PixelFormat::i420},
                          Case{false, V4L2_PIX_FMT_YUYV, PixelFormat::yuyv},
                          Case{true, V4L2_PIX_FMT_YUYV, PixelFormat::yuyv},
                          Case{true, V4L2_PIX_FMT_NV12, PixelFormat::nv12},
                          Case{true, V4L2_PIX_FMT_NV12M, PixelFormat::nv12},
                          Case{true, V4L2_PIX_FMT_YUV420M, PixelFormat::i420}}) {
    CAPTURE(each.code);
    Bench bench;
    bench.capabilities = each.is_multi_planar ? multi_planar : bench.capabilities;
    bench.formats = {V4L2_PIX_FMT_MJPEG, V4L2_PIX_FMT_GREY, each.code};
    bench.interrupts = true;
    const ingot::FrameFormat format = bench.open({{each.pixels, 70, 40}}).format();
    CHECK(format.pixels == each.pixels);
    CHECK(format.width == 72);
    CHECK(format.height == 40);
    for (std::uint32_t number = 0; number < 8; ++number) {
      CHECK(bench.next_number() == number);
      CHECK(bench.queued() == bench.most_buffers - 1);
    }
    CHECK(bench.source->dropped() == 0);
  }
}

TEST_CASE_FIXTURE(Bench, "with no wish, a camera that is set to JPEG keeps its size") {
  formats = {V4L2_PIX_FMT_MJPEG, V4L2_PIX_FMT_YUYV};
  CHECK(open().format().pixels == PixelFormat::yuyv);
  CHECK(source->format().width == 64);
}

TEST_CASE("the range and the matrix are the driver's, or else those of its colour space") {
  const auto colours = [](bool is_multi_planar, int space, int encoding, int range) {
    Bench bench;
    bench.capabilities = is_multi_planar ? multi_planar : bench.capabilities;
    bench.colorspace = static_cast<std::uint32_t>(space);
    bench.encoding = static_cast<std::uint8_t>(encoding);
    bench.range = static_cast<std::uint8_t>(range);
    const ingot::FrameFormat format = bench.open().format();
    return std::string(format.matrix == ingot::YuvMatrix::bt709 ? "709" : "601") +
           (format.full_range ? " full" : "");
  };
  for (const bool api : {false, true}) {
    CHECK(colours(api, V4L2_COLORSPACE_SRGB, 0, 0) == "601");
    CHECK(colours(api, V4L2_COLORSPACE_JPEG, 0, 0) == "601 full");
    CHECK(colours(api, V4L2_COLORSPACE_REC709, 0, 0) == "709");
    CHECK(colours(api, V4L2_COLORSPACE_REC709, V4L2_YCBCR_ENC_601, 0) == "601");
    CHECK(colours(api, V4L2_COLORSPACE_JPEG, 0, V4L2_QUANTIZATION_LIM_RANGE) == "601");
    CHECK(colours(api, V4L2_COLORSPACE_SRGB, V4L2_YCBCR_ENC_709, V4L2_QUANTIZATION_FULL_RANGE) ==
          "709 full");
  }
}

TEST_CASE_FIXTURE(Bench, "a slow reader gets the newest sound frame") {
  most_buffers = 4;
  open();
  CHECK(next_number() == 0);
  capture();
  capture();
  capture(Event::flagged);
  CHECK(next_number() == 2);
  CHECK(source->dropped() == 2);
  CHECK(queued() == 3);
}

TEST_CASE_FIXTURE(Bench, "damaged frames are passed over, and a broken stream starts again") {
  SUBCASE("single-planar") {}
  SUBCASE("multi-planar") {
    capabilities = multi_planar;
    formats = {V4L2_PIX_FMT_NV12M};
  }
  script = {Event::flagged, Event::signal,      Event::cut_short,
            Event::sound,   Event::input_error, Event::halt};
  open();
  CHECK(next_number() == 2);
  CHECK(next_number() == 5);
  CHECK(source->dropped() == 4);
  CHECK(queued() == most_buffers - 1);
}

TEST_CASE_FIXTURE(Bench, "a request to stop ends the wait") {
  afterwards = Event::flagged;
  picture = [&](std::uint32_t, std::size_t) { return static_cast<std::uint8_t>(stop = 1); };
  CHECK(open().next(stop) == nullptr);
}

TEST_CASE("a camera that fails for good is reported with the cause") {
  const auto fails = [](Event event, const char* cause) {
    Bench bench;
    bench.afterwards = event;
    CHECK_THROWS_WITH(bench.open().next(bench.stop), Contains(cause));
  };
  fails(Event::silence, "no frame came in 10 seconds");
  fails(Event::unplugged, "No such device");
  fails(Event::flagged, "100 frames in a row failed, the last because the driver marked it");
  fails(Event::cut_short, "plane 1 of nv12 needs 24 rows");
  fails(Event::input_error, "input/output error");
  fails(Event::halt, "the stream had stopped");
}

TEST_CASE_FIXTURE(Bench, "a device that cannot serve is refused with the cause") {
  const char* cause = "";
  std::optional<ingot::FrameFormat> wanted;
  SUBCASE("a node for metadata") {
    capabilities = V4L2_CAP_META_CAPTURE | V4L2_CAP_STREAMING;
    cause = "does not capture video";
  }
  SUBCASE("no streaming") {
    capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_READWRITE;
    cause = "does not stream";
  }
  SUBCASE("only compressed and Bayer formats") {
    formats = {V4L2_PIX_FMT_MJPEG, V4L2_PIX_FMT_SRGGB10};
    cause = "no format that Ingot reads; it offers: MJPG, RG10";
  }
  SUBCASE("not the wanted format") {
    wanted = {PixelFormat::uyvy, 64, 48};
    cause = "it has no uyvy; it offers: nv12";
  }
  SUBCASE("in use") {
    is_busy = true;
    cause = "cannot set its format: Device or resource busy";
  }
  SUBCASE("short of memory") {
    most_buffers = 1;
    cause = "no memory for two buffers";
  }
  CHECK_THROWS_WITH(open(wanted), Contains(cause));
}

}  // namespace
}  // namespace face_recognise
