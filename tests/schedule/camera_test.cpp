// A plan that takes a camera's frame gives what `vision::resample` and a plain --frame plan give.

#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "engine/session.hpp"
#include "ingot/vision/resample.hpp"
#include "support/frames.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

using ingot::testing::all_formats;
using ingot::testing::NoisyFrame;

/// Every byte of the image counts in the output.
Graph small_network(vision::Size size, std::int64_t channels) {
  Sketch sketch;
  const Value image = channels_last(sketch.input({1, channels, size.height, size.width}));
  return sketch.finish({sketch.conv(sketch.conv(image, 8, square(3, 2)), 2, square(3))});
}

Options options_for(const std::optional<CameraOptions>& camera) {
  Options options;
  options.frame = Frame{{}, {}, false, camera};
  return options;
}

Array output_of(engine::Session& session, Span<const std::byte> input) {
  const TensorInfo info = session.plan().input(0);
  session.set_input(info.name, TensorView{info.type, info.shape, input.data(), input.size()});
  session.run();
  return session.output(0);
}

TEST_CASE("every format, turn, fit, source and build gives the bytes of resampling first") {
  const vision::Size frames[] = {{202, 118}, {96, 80}, {30, 22}, {6, 4}, {64, 330}};
  const std::vector<std::string> builds = engine::instruction_sets();
  std::size_t trial = 0;
  for (const PixelFormat pixels : all_formats) {
    for (int turn = 0; turn < 12; ++turn, ++trial) {
      const vision::Size size = frames[trial % 5];
      const NoisyFrame noisy({pixels, static_cast<std::uint32_t>(size.width),
                              static_cast<std::uint32_t>(size.height)});
      const std::int64_t channels = trial % 7 == 0 ? 1 : 3;
      const Graph graph = small_network({48, 40}, channels);
      const bool in_rows = turn >= 8;
      Options options =
          options_for(CameraOptions{noisy.frame().format, in_rows ? 0 : turn / 2, turn % 2 == 1,
                                    static_cast<vision::Fit>(trial / 2 % 3)});
      Options plain = options_for({});
      options.target = plain.target = trial % 3 == 0 ? "cortex-m4" : "";
      options.camera_rows = in_rows;
      options.goal = trial % 4 == 0 ? Goal::memory : Goal::speed;
      options.threads = trial % 11 == 0 ? 2 : 1;
      if (!in_rows && trial % 2 == 0) {
        options.external_inputs = {"x0"};
      }
      const std::string& build = builds[trial % builds.size()];
      INFO(std::string(name_of(pixels)), ", trial ", trial, " on ", build);

      engine::Session session(compile_graph(graph, options).plan, build);
      const Camera camera = *session.plan().camera();
      Bytes image(48 * 40 * channels);
      REQUIRE(vision::resample(
          noisy.frame(), camera.placement,
          {camera.input, channels == 1 ? vision::Colours::grey : vision::Colours::rgb},
          reinterpret_cast<std::uint8_t*>(image.data())));
      engine::Session reference(compile_graph(graph, plain).plan, build);
      CHECK(output_of(session, noisy.joined()).bytes == output_of(reference, image).bytes);
    }
  }
}

TEST_CASE("no image of the model's size is held, nor with --camera-rows the frame") {
  Sketch sketch;
  const Value image = channels_last(sketch.input({1, 3, 240, 320}));
  const Graph graph = sketch.finish({sketch.conv(image, 1, square(3, 4))});
  constexpr std::size_t output_bytes = std::size_t{60} * 80 * 4;
  for (const bool in_rows : {false, true}) {
    for (const char* target : {"cortex-a53", "cortex-m4"}) {
      Options options = options_for(CameraOptions{{PixelFormat::yuyv, 640, 480}});
      options.target = target;
      options.camera_rows = in_rows;
      options.external_inputs =
          in_rows ? std::vector<std::string>{} : std::vector<std::string>{"x0"};
      const AlignedBytes plan = compile_graph(graph, options).plan;
      CHECK(Plan::open(plan)->arena_bytes() - output_bytes < 240 * 320 * 3 / 2);
    }
  }
}

}  // namespace
}  // namespace ingot::compiler::testing
