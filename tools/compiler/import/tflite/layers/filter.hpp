#pragma once

#include "compiler/import/onnx/operators/windows.hpp"
#include "compiler/import/tflite/layer.hpp"

namespace ingot::compiler::importer::tflite {

/// One axis of a window, with the padding that TFLite gives it over so many inputs.
WindowAxis padded(WindowAxis window, schema::Padding padding, std::int64_t inputs);

/// Rows [..., depth] by weights [units, depth], plus a bias [units].
Value dense(Value x, Value weights, Value bias);

/// Of an image and weights [filters, y, x, channels], to an image of that height and width.
Value transposed_convolution(const Layer& layer, Value x, Value weights, Value bias,
                             schema::Padding padding, const Shape& strides, const Shape& image);

}  // namespace ingot::compiler::importer::tflite
