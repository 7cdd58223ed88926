#pragma once

#include <string_view>

#include "compiler/import/onnx/call.hpp"
#include "compiler/import/onnx/registry.hpp"

namespace ingot::compiler::importer {

/// Imports a node that has a counted input, or takes a length or an offset from the data. False for
/// any other, which is left to the handler in its family's table.
bool run_with_lengths(Call& call, const Operator& entry);

/// Replaces each output whose values are proved, such as a fixed size from the shape of a counted
/// tensor, with a constant.
void fix_proved_outputs(Call& call);

/// Whether the operator's inputs may have a counted axis.
bool takes_counted_inputs(std::string_view name);

}  // namespace ingot::compiler::importer
