#pragma once

#include <cstdint>

#include "compiler/import/onnx/call.hpp"
#include "compiler/import/onnx/operators/windows.hpp"

namespace ingot::compiler::importer {

/// A convolution over any number of spatial axes, in ONNX's layouts. The bias may be absent.
Value convolve(const Call& call, Value x, Value weights, Value bias, const Windows& windows,
               std::int64_t groups);

/// The call's number of groups, having checked that the weights suit it and the image.
std::int64_t checked_groups(const Call& call, Value x, Value weights);

/// ONNX's Conv on these tensors, with the call's attributes.
Value convolve(const Call& call, Value x, Value weights, Value bias);

/// The last step of a convolution as a matrix product. Columns are
/// [batch, channels, taps, outputs...], and the bias may be absent.
Value weigh_columns(Value columns, Value weights, Value bias, std::int64_t groups);

}  // namespace ingot::compiler::importer
