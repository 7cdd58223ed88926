#include "compiler/schedule/search.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "compiler/schedule/order.hpp"
#include "compiler/schedule/stage_weights.hpp"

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

Program measured(const Cuts& cuts, const Stretches& stretches, ArenaSize arena_size) {
  Program program = cuts.apply(stretches);
  stage_weights(program);
  program.cycles = cycles_of(stretches);
  program.arena_bytes = arena_size(program);
  return program;
}

std::optional<Program> fastest_within(const Cuts& cuts, std::int64_t limit, double cycles,
                                      ArenaSize arena_size) {
  std::vector<std::int64_t> bounds = peak_bounds(cuts.least_peak(), limit);
  while (!bounds.empty()) {
    const Stretches stretches = *cuts.fastest(bounds.back());
    if (cycles_of(stretches) >= cycles) {
      break;
    }
    if (Program program = measured(cuts, stretches, arena_size); program.arena_bytes <= limit) {
      return program;
    }
    // Every bound down to its own peak gives this schedule again.
    bounds.erase(std::lower_bound(bounds.begin(), bounds.end(), peak_of(stretches)), bounds.end());
  }
  return std::nullopt;
}

/// Of equal arenas, the faster counts as the smaller.
bool is_smaller(const Program& a, const Program& b) {
  return std::pair(a.arena_bytes, a.cycles) < std::pair(b.arena_bytes, b.cycles);
}

/// Keeps the schedule with the smallest arena. Those without caution must be searched first, as
/// they set the time that a cautious one may take.
class Smallest {
 public:
  explicit Smallest(ArenaSize arena_size) : arena_size_(arena_size) {}

  std::optional<Program> best;

  void search(const Cuts& cuts, Caution caution) {
    const std::int64_t least = cuts.least_peak();
    if (best && best->arena_bytes <= least) {
      return;
    }
    consider(cuts, least, caution);
    // Schedules with a slightly larger estimate may pack better, so several are measured.
    const std::int64_t waste = best->arena_bytes - least;
    const std::int64_t attempts = caution == Caution::none ? 6 : 3;
    for (std::int64_t attempt = 1; attempt <= attempts && waste > 0; ++attempt) {
      consider(cuts, least + waste * attempt / attempts, caution);
    }
  }

 private:
  void consider(const Cuts& cuts, std::int64_t peak_bytes, Caution caution) {
    const Stretches stretches = *cuts.fastest(peak_bytes, caution);
    const bool is_too_slow = caution != Caution::none && cycles_of(stretches) > most_cycles_;
    if (is_too_slow || !seen_.emplace(&cuts, peak_of(stretches), cycles_of(stretches)).second) {
      return;
    }
    Program other = measured(cuts, stretches, arena_size_);
    if (!best || is_smaller(other, *best)) {
      constexpr double tolerance = 1.02;
      most_cycles_ = caution == Caution::none ? tolerance * other.cycles : most_cycles_;
      best = std::move(other);
    }
  }

  ArenaSize arena_size_;
  double most_cycles_ = 0;
  std::set<std::tuple<const Cuts*, std::int64_t, double>> seen_;
};

}  // namespace

Search::Search(const Program& program, bool saves_memory, ArenaSize arena_size)
    : postponed_(saves_memory ? with_steps_postponed(program) : std::nullopt),
      arena_size_(arena_size) {
  orders_.emplace_back(program, saves_memory);
  if (postponed_) {
    orders_.emplace_back(*postponed_, saves_memory);
  }
}

Program Search::fastest() const {
  const Cuts& cuts = orders_.front();
  return measured(cuts, *cuts.fastest(std::numeric_limits<std::int64_t>::max()), arena_size_);
}

Program Search::smallest() const {
  Smallest smallest(arena_size_);
  for (const Caution caution : {Caution::none, Caution::drift, Caution::crowding}) {
    for (const Cuts& cuts : orders_) {
      smallest.search(cuts, caution);
    }
  }
  return std::move(*smallest.best);
}

std::optional<Program> Search::fastest_that_fits(std::int64_t limit, double cycles) const {
  std::optional<Program> best;
  for (const Cuts& cuts : orders_) {
    if (std::optional<Program> faster =
            fastest_within(cuts, limit, best ? best->cycles : cycles, arena_size_)) {
      best = std::move(faster);
    }
  }
  return best;
}

}  // namespace ingot::compiler
