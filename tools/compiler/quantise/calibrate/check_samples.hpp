#pragma once

#include <string>
#include <vector>

#include "compiler/quantise/calibrate/observation.hpp"
#include "compiler/quantise/calibrate/samples.hpp"

namespace ingot::compiler {

/// Refuses samples that say nothing, and returns warnings of those that may mislead.
std::vector<std::string> check_samples(const Graph& graph, const SampleSource& samples,
                                       const Observations& seen);

}  // namespace ingot::compiler
