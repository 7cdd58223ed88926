#pragma once

// Between real numbers and the integers of a port that has a scale.

#include "compiler/graph/array.hpp"
#include "ingot/tensor.hpp"

namespace ingot::engine {

/// Whether values of this type are real numbers, for which the port holds integers of 8 or 16 bits.
bool stands_for(const TensorInfo& port, Type type);

/// Rounds as QuantizeLinear does: to the nearest, ties to even, within the type's range. A NaN
/// becomes the zero point. The port must stand for the values' type.
compiler::Array quantised(const compiler::Array& reals, const TensorInfo& port);

/// The Float32 values that the port's integers stand for.
compiler::Array dequantised(const compiler::Array& integers, const TensorInfo& port);

/// Float64 values, rounded to Float32.
compiler::Array narrowed(const compiler::Array& doubles);

}  // namespace ingot::engine
