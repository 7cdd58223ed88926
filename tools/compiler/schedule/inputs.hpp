#pragma once

#include "compiler/program/program.hpp"

namespace ingot::compiler {

/// Lets other buffers take the bytes of the large inputs once those are read. Small side inputs,
/// which callers tend to write only once, stay preserved. False if there is no such input.
bool release_large_inputs(Program& program);

}  // namespace ingot::compiler
