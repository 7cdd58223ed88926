#pragma once

#include "compiler/graph/builder.hpp"

namespace ingot::compiler {

/// The result of a one-output primitive that needs no node of its own, because it changes nothing,
/// only renames a shape or reads an empty tensor; otherwise no value. `output` is not empty.
Value shortcut(const Op& op, const Values& inputs, const Tensor& output);

/// Whether a transposition leaves every element where it is, because it only moves axes of size 1.
bool keeps_order(const Shape& shape, const Axes& perm);

}  // namespace ingot::compiler
