#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/schedule/cuts.hpp"
#include "compiler/schedule/schedule.hpp"

namespace ingot::compiler {

/// Chooses among the schedules of one lowered program, by the arenas that they would take. Each
/// result has its `cycles` and `arena_bytes` set.
class Search {
 public:
  /// Unless `saves_memory`, keeps the steps' order and leaves out the chains that cannot save time.
  Search(const Program& program, bool saves_memory, ArenaSize arena_size);
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  Program fastest() const;
  /// Tighter packing may cost it 2% in time.
  Program smallest() const;

  /// The fastest whose arena is within the limit, if it takes fewer than `cycles`. Whatever one
  /// limit finds, a larger one finds too, unless it finds a schedule that is no slower.
  std::optional<Program> fastest_that_fits(std::int64_t limit, double cycles) const;

 private:
  std::optional<Program> postponed_;
  /// Those of the program as it is, and then those of `postponed_`.
  std::vector<Cuts> orders_;
  ArenaSize arena_size_;
};

}  // namespace ingot::compiler
