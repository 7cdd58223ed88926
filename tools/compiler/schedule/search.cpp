#include "compiler/schedule/search.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

namespace ingot::compiler {
namespace {

using Stretches = std::vector<Stretch>;

double cycles_of(const Stretches& stretches) {
  double cycles = 0;
  for (const Stretch& stretch : stretches) {
    cycles += stretch.cycles;
  }
  return cycles;
}

/// An estimate; placing may need more.
std::int64_t peak_of(const Stretches& stretches) {
  std::int64_t peak = 0;
  for (const Stretch& stretch : stretches) {
    peak = std::max(peak, stretch.peak_bytes);
  }
  return peak;
}

/// Bounds on the estimated peak, under 1% apart, up to the first that passes the limit. A larger
/// limit only adds to them.
std::vector<std::int64_t> peak_bounds(std::int64_t least, std::int64_t limit) {
  constexpr std::int64_t fineness = 128;
  std::vector<std::int64_t> bounds{least};
  while (bounds.back() <= limit) {
    bounds.push_back(bounds.back() + bounds.back() / fineness + 1);
  }
  return bounds;
}

}  // namespace

Program Search::measured(const Stretches& stretches) const {
  Program program = cuts_.apply(stretches);
  program.cycles = cycles_of(stretches);
  program.arena_bytes = arena_size_(program);
  return program;
}

Program Search::fastest() const {
  return measured(*cuts_.fastest(std::numeric_limits<std::int64_t>::max()));
}

Program Search::smallest() const {
  // Schedules with a slightly larger estimate may pack better, so several are measured.
  const std::int64_t least = cuts_.least_peak();
  Program best = measured(*cuts_.fastest(least));
  const std::int64_t waste = best.arena_bytes - least;
  constexpr std::int64_t attempts = 6;
  std::int64_t peak = least;
  for (std::int64_t attempt = 1; attempt <= attempts && waste > 0; ++attempt) {
    const Stretches stretches = *cuts_.fastest(least + waste * attempt / attempts);
    if (std::exchange(peak, peak_of(stretches)) == peak_of(stretches)) {
      continue;
    }
    if (Program other = measured(stretches); other.arena_bytes <= best.arena_bytes) {
      best = std::move(other);
    }
  }
  return best;
}

std::optional<Program> Search::fastest_that_fits(std::int64_t limit, double cycles) const {
  std::vector<std::int64_t> bounds = peak_bounds(cuts_.least_peak(), limit);
  while (!bounds.empty()) {
    const Stretches stretches = *cuts_.fastest(bounds.back());
    if (cycles_of(stretches) >= cycles) {
      break;
    }
    if (Program program = measured(stretches); program.arena_bytes <= limit) {
      return program;
    }
    // Every bound down to its own peak gives this schedule again.
    bounds.erase(std::lower_bound(bounds.begin(), bounds.end(), peak_of(stretches)), bounds.end());
  }
  return std::nullopt;
}

}  // namespace ingot::compiler
