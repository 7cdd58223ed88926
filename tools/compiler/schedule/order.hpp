#pragma once

#include <optional>

#include "compiler/program/program.hpp"

namespace ingot::compiler {

/// A copy in which steps wait until just before their results are needed, where what they read is
/// no more to hold meanwhile. An upsampling then joins its reader's chain, and its result is only a
/// ring. Nothing if no step would move.
std::optional<Program> with_steps_postponed(const Program& program);

}  // namespace ingot::compiler
