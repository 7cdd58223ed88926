#pragma once

// The bytes of a buffer that a step touches, and whether two steps may touch the same.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {

/// A run of bytes, repeated along some axes.
class Pattern {
 public:
  Pattern(const Shape& shape, const Walk& walk);
  /// What a step reads of an input.
  Pattern(const Step& step, std::size_t input);

  std::int64_t first() const { return first_; }
  std::int64_t run() const { return run_; }
  bool is_one_run() const { return axes_.empty(); }

  /// False only if two patterns of one buffer have no byte in common.
  bool may_meet(const Pattern& other) const;
  /// Whether each run, were it moved so far either way, would still meet none of the others.
  bool has_room_for(std::int64_t distance) const;

 private:
  struct Axis {
    std::int64_t count = 1;
    std::int64_t stride = 0;
  };

  void set(const Shape& shape, const Walk& walk);
  /// From the first byte to the last, without the axes that step by multiples of the period.
  std::int64_t reach(std::int64_t period) const;

  std::int64_t first_ = 0;
  std::int64_t run_ = 0;
  /// By rising stride.
  std::vector<Axis> axes_;
};

/// Whether two walks over a block of that shape keep their distance.
bool are_parallel(const Shape& shape, const Walk& a, const Walk& b);

}  // namespace ingot::compiler
