#pragma once

// In `a * b + c * d`, C++ lets either product be built first. These two undo that freedom, so that
// a plan does not depend on which C++ compiler built Ingot.

#include <cstddef>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace ingot::compiler::importer {

/// Puts the nodes from `first` on in depth-first order from `results`, and drops the unused ones.
void order_new_nodes(Graph& graph, std::size_t first, const std::vector<TensorId>& results);

/// Numbers tensors by their first use, and drops the unused ones. Every `Value` becomes invalid.
void renumber_tensors(Graph& graph);

}  // namespace ingot::compiler::importer
