#pragma once

#include "compiler/options.hpp"
#include "compiler/program/program.hpp"

namespace ingot::compiler {

/// Turns nodes into steps that run whole, and packs their weights. Every input but state is
/// preserved, and no output lies in an input.
Candidates lower(const Graph& graph, const Target& target, const Options& options);

}  // namespace ingot::compiler
