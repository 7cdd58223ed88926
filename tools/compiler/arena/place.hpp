#pragma once

#include "compiler/lower/program.hpp"

namespace ingot::compiler {

/// Adds the steps' scratch, gives every buffer in the arena its offset, and sets `arena_bytes`.
void place_buffers(Program& program);

}  // namespace ingot::compiler
