#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "compiler/graph/graph.hpp"
#include "compiler/options.hpp"

namespace ingot::compiler {

/// Applies the options that change how a caller meets the model: `states`, `frame`,
/// `external_inputs` and `camera_rows`.
void shape_ports(Graph& graph, const Options& options);

/// The index of the port of that name. A refusal starts with `flag`, and calls the ports `role`.
std::size_t find_port(const std::vector<Port>& ports, const std::string& name, const char* flag,
                      const char* role);

}  // namespace ingot::compiler
