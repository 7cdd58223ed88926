#pragma once

#include <cstdint>

#include "compiler/options.hpp"
#include "compiler/program/program.hpp"

namespace ingot::compiler {

/// The arena that a scheduled program will take once it is placed.
using ArenaSize = std::int64_t (*)(const Program& program);

/// Chooses a candidate, and cuts its steps into chains as the options' goal asks. Refuses an arena
/// limit that no schedule meets. Only a limit or Goal::memory gives up an input.
Program schedule(Candidates candidates, const Options& options, ArenaSize arena_size);

}  // namespace ingot::compiler
