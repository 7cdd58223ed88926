#pragma once

#include <string>

#include "compiler/import/onnx/call.hpp"

namespace ingot::compiler::importer {

/// Contracts the operands from left to right, each pair as one matrix product.
Value einsum(const Call& call, std::string equation, const Values& operands);

}  // namespace ingot::compiler::importer
