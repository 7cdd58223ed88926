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
};

/// Every stretch that a program's steps can form, from which schedules are put together.
class Cuts {
 public:
  /// Unless `saves_memory`, leaves out the chains that cannot save time.
  Cuts(const Program& program, bool saves_memory);

  /// The least that the largest stretch can take.
  std::int64_t least_peak() const;
  /// The fastest stretches that cover the program, if those within that peak can.
  std::optional<std::vector<Stretch>> fastest(std::int64_t peak_bytes) const;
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
