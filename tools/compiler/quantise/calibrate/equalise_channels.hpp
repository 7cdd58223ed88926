#pragma once

#include "compiler/quantise/calibrate/observation.hpp"
#include "compiler/quantise/calibrate/roles.hpp"

namespace ingot::compiler {

/// A tensor has one scale. Its narrow channels are stretched to use more of that, and the weights
/// that read them shrink to match. This may add nodes, which outdates the roles.
void equalise_channels(Graph& graph, const Roles& roles, Observations& seen);

}  // namespace ingot::compiler
