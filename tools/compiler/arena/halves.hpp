#pragma once

#include "compiler/lower/program.hpp"

namespace ingot::compiler {

/// Moves the placed buffers of a program for two threads, so that each byte of the arena stays with
/// one thread. That takes more room; if it would pass `limit`, the program stays as it is.
void keep_halves_apart(Program& program, std::int64_t limit);

}  // namespace ingot::compiler
