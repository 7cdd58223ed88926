#pragma once

#include "compiler/graph/builder.hpp"

namespace ingot::compiler::importer {

/// Consecutive parts of an axis. Refuses lengths that do not add up to it.
Values split(Value x, int axis, const Shape& lengths);

}  // namespace ingot::compiler::importer
