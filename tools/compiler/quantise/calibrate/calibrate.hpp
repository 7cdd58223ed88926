#pragma once

#include <optional>

#include "compiler/graph/graph.hpp"
#include "compiler/options.hpp"
#include "compiler/quantise/report.hpp"

namespace ingot::compiler {

/// Turns an optimised float graph into an integer one, from what it computes on the
/// samples, or refuses one whose outputs would be ruined. With a `port_type`, inputs and outputs
/// get that. All of this runs on the portable kernels, so every host chooses the same.
CalibrationReport calibrate(Graph& graph, const Calibration& calibration,
                            std::optional<Type> port_type);

}  // namespace ingot::compiler
