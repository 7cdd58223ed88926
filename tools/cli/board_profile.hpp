#pragma once

// The profile that firmware writes, as a serial terminal captures it.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/session.hpp"

namespace ingot::cli {

struct BoardProfile {
  std::uint64_t runs = 0;
  /// Each step's mean over those runs, rounded.
  std::vector<std::uint64_t> step_cycles;
  /// Their sum.
  std::uint64_t cycles = 0;
};

/// The last whole profile of the session's plan in a log. Without one, it refuses with the cause.
BoardProfile read_board_profile(const std::string& path, const engine::Session& session);

}  // namespace ingot::cli
