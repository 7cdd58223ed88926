#pragma once

#include <cstdint>

#include "compiler/program/program.hpp"

namespace ingot::compiler {

/// Gives every buffer in the arena its offset, and sets `arena_bytes`. An input that was given up,
/// but whose bytes nothing took after all, is preserved again.
void place(Program& program);

/// The `arena_bytes` that `place` would set, leaving aside `room_for_halves`. With regions, it
/// counts each as full but the last that is used.
std::int64_t arena_size(const Program& program);

}  // namespace ingot::compiler
