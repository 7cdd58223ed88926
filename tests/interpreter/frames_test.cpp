// The ways of giving a plan a camera's frame.

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "ingot/ingot.hpp"
#include "ingot/vision/plan_input.hpp"
#include "support/frames.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

using doctest::Contains;
using ingot::testing::NoisyFrame;
using CameraNet = Interpreter<Kernels<Kernel::Camera, Kernel::CameraRows>>;

/// A plan whose output is the image that it makes of a frame.
struct Viewer {
  Viewer(const FrameFormat& format, Source source, vision::Fit fit = vision::Fit::letterbox) {
    Sketch sketch;
    Options options;
    options.frame = Frame{{}, {}, false, CameraOptions{format, 0, false, fit}};
    options.camera_rows = source == Source::Rows;
    options.external_inputs.resize(source == Source::External ? 1 : 0, "x0");
    Graph graph = sketch.finish({sketch.input({1, 20, 24, 3}, Type::UInt8)});
    bytes = compile_graph(std::move(graph), options).plan;
    arena.resize(Plan::open(bytes)->arena_bytes());
    const Result<CameraNet> opened = CameraNet::open(bytes, arena);
    REQUIRE_MESSAGE(static_cast<bool>(opened), std::string(opened.error().message()));
    net = *opened;
  }

  Bytes image(const RunOptions& options = {}) {
    REQUIRE(static_cast<bool>(net.run(options)));
    return {net.output_bytes(0).begin(), net.output_bytes(0).end()};
  }

  AlignedBytes bytes;
  AlignedBytes arena;
  CameraNet net;
};

Bytes resampled(const ingot::Frame& frame, const Camera& camera) {
  Bytes image(std::size_t{20} * 24 * 3);
  REQUIRE(vision::resample(frame, camera.placement, {camera.input},
                           reinterpret_cast<std::uint8_t*>(image.data())));
  return image;
}

TEST_CASE("planes may lie apart or follow one another, with any stride") {
  for (const PixelFormat pixels : ingot::testing::all_formats) {
    for (const Source source : {Source::Arena, Source::External}) {
      INFO(std::string(name_of(pixels)));
      const NoisyFrame noisy({pixels, 70, 46}, 7);
      const FrameFormat& format = noisy.frame().format;
      Viewer viewer(format, source);
      const Bytes expected = resampled(noisy.frame(), *viewer.net.plan().camera());
      REQUIRE(viewer.net.set_frame("x0", noisy.frame()));
      CHECK(viewer.image() == expected);

      const std::vector<std::byte> joined = noisy.joined(10);
      const std::size_t stride = noisy.frame().planes[0].row_stride - 7 + 10;
      REQUIRE(viewer.net.set_frame("x0", {format, {{joined, stride}}}));
      CHECK(viewer.image() == expected);

      if (source == Source::External) {
        const NoisyFrame other({pixels, 70, 46});
        REQUIRE(viewer.net.set_frame("x0", other.frame()));
        REQUIRE(viewer.net.bind_input("x0", joined, stride));
        CHECK(viewer.image() == expected);
      }
    }
  }
}

TEST_CASE("every row is asked for once, and in order within its plane") {
  for (const PixelFormat pixels : {PixelFormat::yuyv, PixelFormat::nv12, PixelFormat::i420}) {
    for (const std::uint32_t height : {10, 46, 310}) {
      const NoisyFrame noisy({pixels, 70, height});
      Viewer viewer(noisy.frame().format, Source::Rows, vision::Fit::crop);
      const std::vector<std::byte> frame = noisy.joined();
      const std::size_t row_bytes = viewer.net.plan().input(0).row_bytes;
      const std::size_t luma = noisy.frame().planes[0].bytes.size();
      std::vector<std::size_t> next{0, luma, luma + noisy.frame().planes[1].bytes.size()};
      const std::vector<std::size_t> ends{next[1], next[2], frame.size()};
      const auto read_rows = [&](const RowRequest& request) {
        const std::size_t start = request.first_row * row_bytes;
        std::size_t& expected = next[start < ends[0] ? 0 : start < ends[1] ? 1 : 2];
        REQUIRE(start == expected);
        REQUIRE(request.destination.size() == request.rows * row_bytes);
        std::copy_n(&frame[start], request.destination.size(), request.destination.data());
        expected += request.destination.size();
      };
      CHECK(viewer.image({{}, read_rows}) == resampled(noisy.frame(), *viewer.net.plan().camera()));
      CHECK(next == ends);
    }
  }
}

TEST_CASE("a frame of another format, or with too few bytes, is refused") {
  const NoisyFrame noisy({PixelFormat::i420, 16, 8});
  Viewer viewer(noisy.frame().format, Source::External);
  const auto complaint = [&](const FrameFormat& format) {
    ingot::Frame frame = noisy.frame();
    frame.format = format;
    return doctest::String(viewer.net.set_frame("x0", frame).error().message());
  };
  CHECK(complaint({PixelFormat::nv12, 16, 8}) ==
        "input 'x0' takes i420 16x8 (BT.601, limited range), but got nv12 16x8 (BT.601, limited "
        "range)");
  CHECK(complaint({PixelFormat::i420, 8, 8}) == Contains("but got i420 8x8"));
  CHECK(complaint({PixelFormat::i420, 16, 8, YuvMatrix::bt709}) == Contains("(BT.709"));

  // The last row of V starts 10 bytes before the end, and has 8.
  const std::vector<std::byte> joined = noisy.joined(4);
  CHECK(viewer.net.bind_input("x0", {joined.data(), joined.size() - 2}, 20));
  CHECK_FALSE(viewer.net.bind_input("x0", {joined.data(), joined.size() - 3}, 20));
  CHECK(viewer.net.set_frame("x0",
                             {noisy.frame().format, {{{joined.data(), joined.size() - 2}, 20}}}));
  CHECK_FALSE(viewer.net.set_frame(
      "x0", {noisy.frame().format, {{{joined.data(), joined.size() - 3}, 20}}}));

  CHECK(vision::input_format(viewer.net.plan().input(0), {{}, vision::Colours::grey})
            .error()
            .message() == Contains("set_frame"));
}

}  // namespace
}  // namespace ingot::compiler::testing
