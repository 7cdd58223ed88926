#include "compiler/schedule/schedule.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "compiler/program/regions.hpp"
#include "compiler/refusal.hpp"
#include "compiler/schedule/inputs.hpp"
#include "compiler/schedule/peak.hpp"
#include "compiler/schedule/search.hpp"

namespace ingot::compiler {
namespace {

[[noreturn]] void refuse_limit(const Program& program, std::int64_t limit) {
  if (!program.regions.empty() && limit == room_in_regions(program)) {
    const Region& last = program.regions.back();
    refuse(
        "no schedule fits the regions; the smallest takes {0} bytes more\n  it is set by {1}\n  "
        "try: --region {2}={3}",
        program.arena_bytes - limit, describe_peak(program), last.name,
        last.bytes + program.arena_bytes - limit);
  }
  refuse(
      "no schedule fits an arena of {} bytes; the smallest takes {}\n  it is set by {}\n  try: "
      "--arena-limit {}",
      limit, program.arena_bytes, describe_peak(program), program.arena_bytes);
}

/// Keeps the fastest of the schedules that it is shown, and of equals the first.
class Contest {
 public:
  /// `least_cycles` are those of the plan for speed, which has every choice that saves time. An
  /// estimate below them shows only that estimates are rough.
  Contest(double least_cycles, ArenaSize arena_size)
      : least_cycles_(least_cycles), arena_size_(arena_size) {}

  std::optional<Program> winner;

  bool is_decided() const { return winner && winner->cycles == least_cycles_; }

  /// Shows it the schedules of both lowerings that fit the limit, and returns the smallest of all,
  /// unless it was decided before that.
  std::optional<Program> enter(const Program& roomy, const Program& frugal, std::int64_t limit) {
    enter(Search(roomy, true, arena_size_).fastest_that_fits(limit, cycles()));
    if (is_decided()) {
      return std::nullopt;
    }
    const Search search(frugal, true, arena_size_);
    enter(search.fastest_that_fits(limit, cycles()));
    Program least = search.smallest();
    if (least.arena_bytes <= limit) {
      enter(least);
    }
    return least;
  }

 private:
  double cycles() const {
    return winner ? winner->cycles : std::numeric_limits<double>::infinity();
  }

  void enter(std::optional<Program> program) {
    if (program && program->cycles < cycles()) {
      program->cycles = std::max(program->cycles, least_cycles_);
      winner = std::move(program);
    }
  }

  double least_cycles_;
  ArenaSize arena_size_;
};

/// The candidates are fixed by the graph, and the limit only says which of them fit. That is why a
/// larger limit never refuses, and is never slower.
Program within_limit(Program roomy, Program frugal, std::int64_t limit, Contest contest) {
  std::optional<Program> least = contest.enter(roomy, frugal, limit);
  if (!contest.is_decided() && release_large_inputs(roomy) && release_large_inputs(frugal)) {
    // Inputs are given up only for arenas that cannot be had otherwise. Such a schedule still wins
    // under a larger limit, for as long as it is the faster.
    least = contest.enter(roomy, frugal, std::min(limit, least->arena_bytes - 1));
  }
  if (!contest.winner) {
    refuse_limit(*least, limit);
  }
  return std::move(*contest.winner);
}

}  // namespace

Program schedule(Candidates candidates, const Options& options, ArenaSize arena_size) {
  Program& program = candidates.preferred;
  if (!options.optimise) {
    return std::move(program);
  }
  const std::int64_t limit =
      options.regions.empty()
          ? static_cast<std::int64_t>(std::min<std::size_t>(
                options.arena_limit.value_or(detail::max_bytes), detail::max_bytes))
          : room_in_regions(program);
  if (options.goal == Goal::memory) {
    release_large_inputs(program);
    Program least = Search(program, true, arena_size).smallest();
    if (options.limits_ram() && least.arena_bytes > limit) {
      refuse_limit(least, limit);
    }
    return least;
  }
  Program fastest = Search(program, false, arena_size).fastest();
  if (options.limits_ram() && fastest.arena_bytes > limit) {
    return within_limit(std::move(program), std::move(candidates.frugal.value()), limit,
                        {fastest.cycles, arena_size});
  }
  const Target& target = *program.target;
  if (program.threads == 2 && !target.memory.shares_cache && !target.is_microcontroller() &&
      program.regions.empty()) {
    fastest.room_for_halves = limit;
  }
  return fastest;
}

}  // namespace ingot::compiler
