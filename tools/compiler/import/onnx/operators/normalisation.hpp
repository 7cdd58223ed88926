#pragma once

#include "compiler/import/onnx/call.hpp"

namespace ingot::compiler::importer {

/// Normalises over all axes from `axis` on, then scales and shifts. Either may be absent.
Value normalise_from(Value x, int axis, op::Normalise how, Value scale, Value bias);

/// Normalises each group of channels of [batch, channels, ...]. Scale and bias are per channel.
Value normalise_groups(Value x, std::int64_t groups, float epsilon, Value scale, Value bias);

}  // namespace ingot::compiler::importer
