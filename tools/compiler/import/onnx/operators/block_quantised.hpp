#pragma once

#include <cstdint>

#include "compiler/import/onnx/call.hpp"

namespace ingot::compiler::importer {

/// Repeats a scale or zero point of each block along an axis of x, to give x's shape. The last
/// block may be short.
Value spread_blocks(const Call& call, Value parameter, Value x, int axis, std::int64_t block_size);

}  // namespace ingot::compiler::importer
