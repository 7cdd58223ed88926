#pragma once

#include "compiler/graph/expressions.hpp"
#include "compiler/import/onnx/call.hpp"

namespace ingot::compiler::importer {

/// ONNX's Gemm on these tensors, with the call's attributes. `c` may be absent.
Value gemm(const Call& call, Value a, Value b, Value c);

inline Value swap_last_axes(Value x) {
  return move_axis(x, -1, -2);
}

}  // namespace ingot::compiler::importer
