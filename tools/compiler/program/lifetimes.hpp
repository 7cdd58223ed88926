#pragma once

#include <cstdint>
#include <vector>

#include "compiler/program/program.hpp"

namespace ingot::compiler {

/// The steps from `first` to `last`, inclusive. -1 is before a run, and the number of steps after.
struct Lifetime {
  std::int64_t first = 0;
  std::int64_t last = -1;

  bool is_empty() const { return last < first; }
  bool meets(const Lifetime& other) const { return first <= other.last && other.first <= last; }
  void include(std::int64_t step);
};

/// For each buffer, when it must keep its contents; empty for those outside the arena. In a chain
/// that is the whole chain, except for scratch and transient rings.
std::vector<Lifetime> lifetimes_of(const Program& program);

}  // namespace ingot::compiler
