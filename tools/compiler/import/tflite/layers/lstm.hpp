#pragma once

#include "compiler/import/tflite/layer.hpp"

namespace ingot::compiler::importer::tflite {

/// Exchanges time and the batch, unless time comes first already.
inline Value time_first(Value x, bool is_time_major) {
  return is_time_major ? x : move_axis(x, 0, 1);
}

Results single_step_lstm(const Layer& layer);
Results sequence_lstm(const Layer& layer);
Results bidirectional_lstm(const Layer& layer);

}  // namespace ingot::compiler::importer::tflite
