#pragma once

#include <vector>

#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

/// The values that a state input starts at: its own, or else what stands for zero.
Array initial_values(const Graph& graph, const Port& state);

/// For each output, whether it is the next value of a state.
std::vector<bool> find_state_outputs(const Graph& graph);

/// Moves the ports of the model's own states behind the others, and names them apart from those.
void list_own_states_last(Graph& graph);

}  // namespace ingot::compiler
