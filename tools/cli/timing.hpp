#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "engine/feeds.hpp"

namespace ingot::cli {

/// Times of one inference, which includes copying its inputs into the arena.
struct Timing {
  std::size_t runs = 0;
  double median_ms = 0;
  double min_ms = 0;
  double max_ms = 0;
  /// The median of each step, if asked for.
  std::optional<std::vector<double>> step_ms;
};

/// Warms up, then times so many runs; 0 asks for about a second of them. Steps are timed in further
/// runs, so that reading the clock between them does not count against the whole. A sequence is
/// gone through again and again.
Timing time_runs(engine::Session& session, const engine::Feeds& feeds, std::size_t runs,
                 bool per_step);

}  // namespace ingot::cli
