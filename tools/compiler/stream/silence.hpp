#pragma once

#include <map>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace ingot::compiler::streaming {

/// The values of those tensors when every input holds what stands for zero.
std::map<TensorId, Array> values_in_silence(Graph graph, const std::vector<TensorId>& tensors);

}  // namespace ingot::compiler::streaming
