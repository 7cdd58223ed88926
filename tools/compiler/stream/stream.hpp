#pragma once

#include <vector>

#include "compiler/graph/graph.hpp"
#include "compiler/options.hpp"

namespace ingot::compiler {

/// Refuses streams that do not fit the graph's inputs. It is quick, so it can precede calibration.
void check_streams(const Graph& graph, const std::vector<Stream>& streams);

/// Shrinks those inputs to a hop each, and keeps in state the rows that later runs read again. Each
/// run gives what the graph gave for the latest window, which starts full of zeros. Every node
/// keeps its arithmetic, so this follows quantisation.
void stream(Graph& graph, const std::vector<Stream>& streams);

/// The calibration of the window model, from samples that are windows or else successive hops.
Calibration taking_hops(Calibration calibration, const std::vector<Stream>& streams);

}  // namespace ingot::compiler
