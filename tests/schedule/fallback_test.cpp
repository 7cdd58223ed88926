// No step of a plan runs on a portable kernel on its own target. This covers the builds that this
// machine runs, and tests/firmware/test_fallback.py the emulated ones.

#include <doctest/doctest.h>

#include "compiler/target.hpp"
#include "engine/session.hpp"
#include "support/random_graph.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

void check_no_fallback(const Graph& graph, Options options) {
  for (const std::string& build : engine::instruction_sets()) {
    options.target = catalogue::target_for(build).name;
    const engine::Session session(compile_graph(graph, options).plan, build);
    for (std::size_t step = 0; step < session.plan().step_count(); ++step) {
      INFO("step ", step, " on ", build, " of ", outline(graph));
      CHECK_FALSE(session.falls_back(step));
    }
  }
}

Options with_frame() {
  Options options;
  options.frame = Frame{{100, 120, 140}, {0.01F}, false};
  return options;
}

TEST_CASE("no step of a random graph falls back on its own target") {
  const std::uint32_t graphs = graph_count() / 4;
  for (std::uint32_t seed = 0; seed < graphs; ++seed) {
    INFO("seed ", seed);
    Options options = seed % 3 == 0 ? with_frame() : Options();
    options.camera_rows = seed % 12 == 0;
    if (seed % 5 == 0 && !options.camera_rows) {
      options.external_inputs = {"x0"};
    }
    options.goal = seed % 2 == 0 ? Goal::speed : Goal::memory;
    check_no_fallback(random_graph(seed), options);
  }
}

TEST_CASE("a tall depthwise window does not fall back") {
  for (const std::int64_t width : {3, 5}) {
    Sketch sketch;
    const Window tall{{71, 1, 2, 40, 30}, {width, 1, 1, 1, 1}};
    const Graph graph = sketch.finish({sketch.depthwise(sketch.input({1, 150, 20, 11}), tall)});
    check_no_fallback(graph, {});
    // A plan for another target does, and so gives the answer of the portable kernel.
    Options other;
    other.target = "armv7";
    for (const std::string& build : engine::instruction_sets()) {
      Options own;
      own.target = build == "portable" ? build : "";
      CHECK(difference(run(graph, own, build), run(graph, other, "portable")) < 1e-5);
    }
  }
}

TEST_CASE("a convolution of a frame does not fall back, however it reads the bytes") {
  Sketch tall;
  const Window column{{150, 1, 1, 0, 0}, {1, 1, 1, 0, 0}};
  check_no_fallback(tall.finish({tall.conv(tall.input({1, 160, 8, 3}), 8, column)}), with_frame());

  Sketch part;
  const Value colours = slice(part.input({1, 12, 16, 4}, Type::UInt8), 3, 0, 3);
  check_no_fallback(part.finish({part.conv(convert(colours, Type::Float32), 8, square(3))}), {});
}

}  // namespace
}  // namespace ingot::compiler::testing
