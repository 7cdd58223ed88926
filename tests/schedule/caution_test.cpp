#include <doctest/doctest.h>

#include <utility>
#include <vector>

#include "compiler/arena/place.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/schedule/inputs.hpp"
#include "compiler/schedule/search.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

/// The start of a MobileNet, in which each result can slide over the one before.
Program separable_layers() {
  Sketch sketch;
  Value x = sketch.conv(sketch.input({1, 96, 96, 3}), 8, square(3, 2));
  for (const auto& [stride, filters] : {std::pair{1, 16}, {2, 32}, {1, 32}, {2, 64}, {1, 64}}) {
    x = sketch.conv(sketch.depthwise(x, square(3, stride)), filters);
  }
  Options options;
  options.goal = Goal::memory;
  Program program = lower(sketch.finish({x}), find_target("cortex-m4"), options).preferred;
  release_large_inputs(program);
  return program;
}

template <class Measure>
std::int64_t sum_over(const std::vector<Stretch>& stretches, Measure measure) {
  std::int64_t sum = 0;
  for (const Stretch& stretch : stretches) {
    sum += measure(stretch);
  }
  return sum;
}

TEST_CASE("a cautious schedule drifts less, or keeps further from the peak") {
  const Program program = separable_layers();
  const Cuts cuts(program, true);
  const std::int64_t peak = cuts.least_peak();
  const auto drift = [&](Caution caution) {
    return sum_over(*cuts.fastest(peak, caution),
                    [](const Stretch& stretch) { return stretch.drift_bytes; });
  };
  const auto crowded = [&](Caution caution) {
    return sum_over(*cuts.fastest(peak, caution),
                    [&](const Stretch& stretch) { return 8 * stretch.peak_bytes > 7 * peak; });
  };
  CHECK(drift(Caution::drift) < drift(Caution::none));
  CHECK(crowded(Caution::crowding) < crowded(Caution::none));
}

TEST_CASE("the smallest schedule meets the estimate that the fastest one misses") {
  const Program program = separable_layers();
  const Cuts cuts(program, true);
  CHECK(arena_size(cuts.apply(*cuts.fastest(cuts.least_peak()))) > cuts.least_peak());
  CHECK(Search(program, true, arena_size).smallest().arena_bytes <= cuts.least_peak());
}

}  // namespace
}  // namespace ingot::compiler::testing
