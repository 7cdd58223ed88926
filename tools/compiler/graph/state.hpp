#pragma once

#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

/// The values that a state input starts at: its own, or else what stands for zero.
Array initial_values(const Graph& graph, const Port& state);

/// Moves the ports of the model's own states behind the others, and names them apart from those.
void list_own_states_last(Graph& graph);

}  // namespace ingot::compiler
