#pragma once

#include <vector>

#include "compiler/graph/builder.hpp"

namespace ingot::compiler {

/// The types and shapes of a primitive's outputs. Refuses inputs that do not fit it.
std::vector<Tensor> infer(const Op& op, const Values& inputs);

}  // namespace ingot::compiler
