#pragma once

#include "compiler/import/onnx/call.hpp"

namespace ingot::compiler::importer {

/// ONNX's AveragePool on a tensor of rank 3 or more, with the call's attributes.
Value average_pool(const Call& call, Value x);
/// MaxPool likewise.
Value maximum_pool(const Call& call, Value x);

}  // namespace ingot::compiler::importer
