#pragma once

#include "compiler/lower/fused_moves.hpp"

namespace ingot::compiler {

/// Once every node is lowered: gives the program its outputs, and updates its states.
void lower_results(Lowering& lowering, FusedMoves& moves);

}  // namespace ingot::compiler
