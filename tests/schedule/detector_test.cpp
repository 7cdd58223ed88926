// The arena of a face detector on a microcontroller. Sizes depend on the layers' shapes alone.

#include <doctest/doctest.h>

#include <array>

#include "ingot/plan.hpp"
#include "support/noise_samples.hpp"
#include "support/random_graph.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

/// The layers of YuNet-n at 320 x 320, in its exporter's order.
Graph yunet_layers() {
  Sketch sketch;
  const auto unit = [&](Value x, std::int64_t filters) {
    return sketch.depthwise(sketch.conv(x, filters), square(3));
  };
  const auto wide = [&](Value x) { return relu(unit(x, 64)); };
  const auto halved = [&](Value x) { return sketch.pool(x, square(2, 2)); };

  Value x = relu(sketch.conv(sketch.input({1, 320, 320, 3}), 16, square(3, 2)));
  x = wide(wide(wide(relu(unit(halved(relu(unit(x, 16))), 16)))));
  std::array<Value, 3> levels{x, x, x};
  for (Value& level : levels) {
    level = x = wide(wide(halved(x)));
  }
  levels[2] = wide(levels[2]);
  for (const int index : {1, 0}) {
    const std::int64_t side = levels[index].size(1);
    levels[index] = wide(levels[index] + sketch.resize(levels[index + 1], side, side));
  }
  for (Value& level : levels) {
    level = wide(level);
  }
  Values outputs;
  for (const std::int64_t values : {1, 4, 1, 10}) {
    for (const Value level : levels) {
      const Value cells = reshape(unit(level, values), {1, level.size(1) * level.size(2), values});
      outputs.push_back(values == 1 ? unary(UnaryFunction::Sigmoid, cells) : cells);
    }
  }
  return sketch.finish(outputs);
}

// A build that is too slow for many random graphs would calibrate this for minutes.
TEST_CASE("YuNet-n at 320 x 320 takes 161 KiB on a Cortex-M4" *
          doctest::skip(graph_count() < 100)) {
  Options options;
  options.target = "cortex-m4";
  options.frame = Frame{{127.5F}, {1 / 127.5F}};
  options.camera_rows = true;
  options.int8 = Calibration{noise_for};
  options.int8->promotes = false;
  options.int8->insists = true;
  options.int8_io = true;
  options.removes_channels = false;
  options.goal = Goal::memory;
  const AlignedBytes bytes = compile_graph(yunet_layers(), options).plan;
  const auto plan = Plan::open(bytes);
  REQUIRE(static_cast<bool>(plan));
  CHECK(plan->arena_bytes() <= 161 * 1024);
}

}  // namespace
}  // namespace ingot::compiler::testing
