#include "compiler/schedule/schedule.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "compiler/arena/halves.hpp"
#include "compiler/arena/peak.hpp"
#include "compiler/arena/place.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/refusal.hpp"
#include "compiler/schedule/cuts.hpp"

namespace ingot::compiler {
namespace {

constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

struct Candidate {
  Program program;
  double cycles = 0;
  /// The estimate for its largest stretch. Placing may need more.
  std::int64_t peak_bytes = 0;
};

std::optional<Candidate> fastest_within(const Cuts& cuts, std::int64_t peak_bytes) {
  const std::optional<std::vector<Stretch>> stretches = cuts.fastest(peak_bytes);
  if (!stretches) {
    return std::nullopt;
  }
  Candidate candidate{cuts.apply(*stretches)};
  for (const Stretch& stretch : *stretches) {
    candidate.cycles += stretch.cycles;
    candidate.peak_bytes = std::max(candidate.peak_bytes, stretch.peak_bytes);
  }
  place_buffers(candidate.program);
  return candidate;
}

/// Tightens the estimate until the placed arena fits.
std::optional<Candidate> fastest_that_fits(const Cuts& cuts, std::int64_t limit) {
  constexpr int attempts = 24;
  std::int64_t peak_bytes = limit;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    std::optional<Candidate> candidate = fastest_within(cuts, peak_bytes);
    if (!candidate || candidate->program.arena_bytes <= limit) {
      return candidate;
    }
    peak_bytes = candidate->peak_bytes - 1 - (candidate->program.arena_bytes - limit) / 4;
  }
  return std::nullopt;
}

/// Schedules with a slightly larger estimate may pack better, so several are placed.
Candidate smallest(const Cuts& cuts) {
  const std::int64_t least = cuts.least_peak();
  Candidate best = *fastest_within(cuts, least);
  const std::int64_t waste = best.program.arena_bytes - least;
  constexpr std::int64_t attempts = 6;
  for (std::int64_t attempt = 1; attempt <= attempts && waste > 0; ++attempt) {
    Candidate other = *fastest_within(cuts, least + waste * attempt / attempts);
    if (other.program.arena_bytes <= best.program.arena_bytes) {
      best = std::move(other);
    }
  }
  return best;
}

[[noreturn]] void refuse_limit(const Program& program, std::int64_t limit) {
  refuse(
      "no schedule fits an arena of {} bytes; the smallest takes {}\n  it is set by {}\n  try: "
      "--arena-limit {}",
      limit, program.arena_bytes, describe_peak(program), program.arena_bytes);
}

}  // namespace

Program schedule(const Graph& graph, const Target& target, const Options& options) {
  const auto lowered = [&](bool is_frugal) {
    return lower(graph,
                 {target, is_frugal, options.optimise, static_cast<std::int64_t>(options.threads)});
  };
  const auto limit = static_cast<std::int64_t>(
      std::min<std::size_t>(options.arena_limit.value_or(unlimited), unlimited));
  if (!options.optimise) {
    Program whole = lowered(false);
    place_buffers(whole);
    return whole;
  }
  std::optional<Candidate> roomy;
  if (options.goal == Goal::speed) {
    const Program program = lowered(false);
    roomy = fastest_within(Cuts(program, false), unlimited);
    if (roomy->program.arena_bytes <= limit) {
      if (options.threads == 2 && !target.shares_cache && !target.is_microcontroller()) {
        keep_halves_apart(roomy->program, limit);
      }
      return std::move(roomy->program);
    }
    roomy = fastest_that_fits(Cuts(program, true), limit);
  }
  const Program program = lowered(true);
  const Cuts cuts(program, true);
  std::optional<Candidate> frugal =
      options.goal == Goal::speed ? fastest_that_fits(cuts, limit) : std::nullopt;
  if (roomy || frugal) {
    return std::move(
        (!frugal || (roomy && roomy->cycles <= frugal->cycles) ? roomy : frugal)->program);
  }
  Candidate least = smallest(cuts);
  if (least.program.arena_bytes > limit) {
    refuse_limit(least.program, limit);
  }
  return std::move(least.program);
}

}  // namespace ingot::compiler
