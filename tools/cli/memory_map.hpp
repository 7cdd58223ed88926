#pragma once

// Where a plan's bytes go, worked out from its steps' operands.

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ingot/plan.hpp"

namespace ingot::cli {

/// A part of the arena, and the steps during which it holds something.
struct Block {
  enum class Role : std::uint8_t { input, output, state, tensor, ring, scratch };

  Role role = Role::tensor;
  /// That of the input or output, or of the step that writes it.
  std::string_view name;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t first_step = 0;
  std::size_t last_step = 0;
};

struct MemoryMap {
  std::vector<Block> blocks;
  /// For each step, the bytes of the arena that are in use.
  std::vector<std::size_t> ram;
  /// For each step, the bytes of the constants that no earlier step reads.
  std::vector<std::size_t> flash;
};

/// The plan must have been opened by an interpreter. The names refer to it.
MemoryMap map_memory(const Plan& plan);

}  // namespace ingot::cli
