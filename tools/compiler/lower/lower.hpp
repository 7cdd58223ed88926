#pragma once

#include <cstdint>

#include "compiler/lower/program.hpp"

namespace ingot::compiler {

struct LowerOptions {
  const Target& target;
  /// Prefer little scratch to speed. Results are the same either way.
  bool is_frugal = false;
  /// False gives each tensor a buffer of its own, and leaves out Winograd.
  bool optimises = false;
  std::int64_t threads = 1;
};

/// Turns nodes into steps that run whole, and packs their weights.
Program lower(const Graph& graph, const LowerOptions& options);

}  // namespace ingot::compiler
