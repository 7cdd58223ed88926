#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/options.hpp"

namespace ingot::compiler {

/// Applies the options that change how a caller meets the model: `states`, `frame`,
/// `external_inputs` and `camera_rows`.
void shape_ports(Graph& graph, const Options& options);

}  // namespace ingot::compiler
