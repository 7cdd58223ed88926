#pragma once

#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

/// Spares an integer recurrent layer the tensors that grow with time: it projects its own input,
/// and gives only its last hidden state where no other is read. No result changes.
void shrink_recurrences(Graph& graph);

}  // namespace ingot::compiler
