#pragma once

#include <vector>

#include "compiler/lower/views.hpp"

namespace ingot::compiler {

/// For each tensor, whether it is the result of a move that fused_moves.hpp should fuse. `views`
/// are those that the graph has with none fused.
std::vector<bool> choose_fused_moves(const Graph& graph, const Views& views);

/// Whether two shapes are the same but for axes of size 1.
bool differ_by_unit_axes(Shape a, Shape b);

}  // namespace ingot::compiler
