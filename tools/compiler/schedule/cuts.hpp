#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/schedule/footprint.hpp"

namespace ingot::compiler {

/// Steps [first, end) as one chain, or one step that runs whole.
struct Stretch {
  std::size_t first = 0;
  std::size_t end = 0;
  /// Which of the chain's band sizes to take, from the smallest up; none for a whole step.
  std::optional<std::size_t> roominess;
  double cycles = 0;
  std::int64_t peak_bytes = 0;
  /// How far below an input its result must start, if it slides over one.
  std::int64_t drift_bytes = 0;
};

/// What a schedule avoids even at some cost in time, because its buffers would pack badly.
enum class Caution : std::uint8_t {
  none,
  /// Results that start below the inputs which they slide over. A run of them creeps down the
  /// arena, and splits the room that each stretch's peak counts on.
  drift,
  /// Those, and stretches that come near the peak.
  crowding,
};

/// Every stretch that a program's steps can form, from which schedules are put together.
class Cuts {
 public:
  /// Unless `saves_memory`, leaves out the chains that cannot save time.
  Cuts(const Program& program, bool saves_memory);

  /// The least that the largest stretch can take.
  std::int64_t least_peak() const;
  /// The fastest stretches that cover the program with that caution, if those within the peak can.
  std::optional<std::vector<Stretch>> fastest(std::int64_t peak_bytes,
                                              Caution caution = Caution::none) const;
  /// A copy of the program with its chains, rings and overlaps set.
  Program apply(const std::vector<Stretch>& stretches) const;

 private:
  void add_chains(std::size_t first, std::size_t roominess);
  Chain chain_of(const Stretch& stretch) const;

  const Program& program_;
  Footprints footprints_;
  /// For each roominess, each step's rows per band.
  std::vector<std::vector<std::int64_t>> bands_;
  /// By their first step.
  std::vector<Stretch> stretches_;
};

}  // namespace ingot::compiler
