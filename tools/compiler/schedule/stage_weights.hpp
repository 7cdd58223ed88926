#pragma once

#include "compiler/program/program.hpp"

namespace ingot::compiler {

/// Before each chain, or step that runs whole, copies up to `staging_bytes` of the weights that it
/// reads repeatedly into the arena, those that it reads most often first.
void stage_weights(Program& program);

}  // namespace ingot::compiler
