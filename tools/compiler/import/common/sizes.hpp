#pragma once

#include <cstdint>
#include <string_view>

#include "compiler/graph/array.hpp"

namespace ingot::compiler::importer {

/// Refuses a size, amount or count outside [least, limits::extent], so that sums and products of
/// two such numbers cannot overflow.
std::int64_t bounded(std::int64_t value, std::int64_t least, std::string_view what);
/// Refuses a negative size, too many axes or too many elements.
void check_shape(const Shape& shape);

}  // namespace ingot::compiler::importer
