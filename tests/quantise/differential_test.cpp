// Random graphs, calibrated, through every target, build and schedule. Set INGOT_GRAPHS to try more
// of them.

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>

#include "engine/engine.hpp"
#include "engine/session.hpp"
#include "support/noise_samples.hpp"
#include "support/random_graph.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

Options options_for(std::uint32_t seed) {
  Options options;
  options.target = "portable";
  options.int8 = Calibration{noise_for};
  options.int8_io = true;
  if (seed % 3 == 0) {
    options.frame = Frame{{100, 120, 140}, {0.01F, 0.008F, -0.007F}, seed % 9 == 0};
    options.camera_rows = seed % 6 == 0;
  }
  return options;
}

/// Such steps differ in their last bits between builds with and without fused multiply-adds.
bool multiplies_floats(const Graph& graph, const Options& options) {
  using detail::schema::Op;
  const engine::Session session(compile_graph(graph, options).plan, {});
  const auto& steps = *detail::root_of(session.plan()).steps();
  return std::any_of(steps.begin(), steps.end(), [](const detail::schema::Step* step) {
    return step->op_type() != Op::Dequantise && step->op_type() != Op::Copy &&
           step->outputs()->Get(0)->type() == Type::Float32;
  });
}

std::uint32_t graph_count() {
  const char* wanted = std::getenv("INGOT_GRAPHS");
  return wanted == nullptr ? 100 : std::stoul(wanted);
}

TEST_CASE("an int8 graph gives the same bytes on every target, build and schedule") {
  const std::vector<std::string> targets = target_names();
  std::uint32_t exact_graphs = 0;
  for (std::uint32_t seed = 0; seed < graph_count(); ++seed) {
    const Graph graph = random_graph(seed);
    INFO("seed ", seed, ": ", outline(graph));
    Options options = options_for(seed);
    Options plain = options;
    plain.removes_channels = false;
    const bool is_exact = !multiplies_floats(graph, plain);
    exact_graphs += is_exact ? 1 : 0;
    const Outcome expected = run(graph, plain, is_exact ? "portable" : "");

    options.target = targets[seed % targets.size()];
    options.goal = seed / targets.size() % 2 == 0 ? Goal::memory : Goal::speed;
    CHECK(has_same_bytes(run(graph, options), expected));

    options.target.clear();
    options.goal = Goal::speed;
    for (const std::string& build : engine::instruction_sets()) {
      CHECK_MESSAGE(has_same_bytes(run(graph, options, build),
                                   is_exact ? expected : run(graph, plain, build)),
                    build);
    }
    options.goal = Goal::memory;
    const Outcome smallest = run(graph, options);
    CHECK(has_same_bytes(smallest, expected));

    options.goal = Goal::speed;
    options.arena_limit = smallest.arena_bytes * 5 / 4;
    CHECK(has_same_bytes(run(graph, options), expected));

    options.arena_limit.reset();
    options.threads = 2 + seed % 2;
    CHECK(has_same_bytes(run(graph, options), expected));
  }
  CHECK(exact_graphs >= graph_count() / 4);
}

TEST_CASE("a calibrated graph stays near the float one") {
  for (std::uint32_t seed = 0; seed < graph_count(); ++seed) {
    const Graph graph = random_graph(seed);
    INFO("seed ", seed, ": ", outline(graph));
    Options options = options_for(seed);
    options.int8_io = seed % 2 == 0;
    for (const OutputFidelity& output : compile_graph(graph, options).calibration.outputs) {
      CHECK(output.decibels > 20);
    }
  }
}

}  // namespace
}  // namespace ingot::compiler::testing
