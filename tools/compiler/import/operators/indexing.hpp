#pragma once

#include "compiler/import/call.hpp"

namespace ingot::compiler::importer {

/// Reverses the first lengths[b] time steps of each member b of the batch.
Value reverse_sequences(const Call& call, Value x, Value lengths, int time_axis, int batch_axis);

}  // namespace ingot::compiler::importer
