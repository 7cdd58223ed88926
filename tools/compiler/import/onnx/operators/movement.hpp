#pragma once

#include "compiler/graph/builder.hpp"

namespace ingot::compiler::importer {

/// Consecutive parts of an axis. Refuses lengths that do not add up to it.
Values split(Value x, int axis, const Shape& lengths);

/// `count` lengths of `each`, but that the last ones are cut short so that they add up to `total`.
Shape even_lengths(std::int64_t total, std::int64_t each, std::int64_t count);

}  // namespace ingot::compiler::importer
