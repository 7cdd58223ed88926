#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "compiler/optimise/passes.hpp"
#include "support/random_graph.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

std::optional<double> cycles_within(const Graph& graph, const Target& target, Options options,
                                    std::int64_t limit) {
  options.arena_limit = limit;
  try {
    const Program program = placed(graph, target, options);
    CHECK(program.arena_bytes <= limit);
    return program.cycles;
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

TEST_CASE("a larger arena limit never refuses, and is never slower") {
  const std::uint32_t graphs = graph_count() / 12;
  for (std::uint32_t seed = 0; seed < graphs; ++seed) {
    Graph graph = random_graph(seed);
    const Target& target = find_target(seed % 2 == 0 ? "avx2" : "cortex-m4");
    optimise(graph, target);
    Options options;
    options.threads = seed % 3 == 0 ? 2 : 1;
    const Program fastest = placed(graph, target, options);
    options.goal = Goal::memory;
    const std::int64_t least = placed(graph, target, options).arena_bytes;
    options.goal = Goal::speed;

    constexpr std::int64_t limits = 24;
    std::optional<double> before;
    for (std::int64_t index = -1; index <= limits; ++index) {
      // They lie closest near the least, where placing decides what fits.
      const std::int64_t room = std::max<std::int64_t>(fastest.arena_bytes - least, 0);
      const std::int64_t limit = least + room * index * std::abs(index) / (limits * limits);
      INFO("seed ", seed, ", limit ", limit);
      const std::optional<double> cycles = cycles_within(graph, target, options, limit);
      CHECK((cycles || (index < 0)));
      CHECK((!before || (cycles && *cycles <= *before)));
      before = cycles;
    }
    CHECK(before == fastest.cycles);
  }
}

}  // namespace
}  // namespace ingot::compiler::testing
