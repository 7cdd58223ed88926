#pragma once

// NumPy-like shorthand for adding primitives. A negative axis counts from the end. Whatever does
// not fit is refused, with the shapes.

#include <cstdint>

#include "compiler/graph/builder.hpp"

namespace ingot::compiler {

/// The axis as an index below `rank`.
int normalise_axis(std::int64_t axis, int rank);
Shape broadcast_shapes(const Shape& a, const Shape& b);
Axes identity_perm(int rank);
Axes inverse(const Axes& perm);
/// Element i of the result is values[perm[i]].
Shape permuted(const Shape& values, const Axes& perm);

Value reshape(Value x, Shape shape);
Value unsqueeze(Value x, int axis);
/// Adds leading axes of size 1.
Value with_rank(Value x, int rank);
Value transpose(Value x, Axes perm);
Value move_axis(Value x, int from, int to);
/// `count` elements along one axis.
Value slice(Value x, int axis, std::int64_t start, std::int64_t count, std::int64_t step = 1);
Value concat(const Values& parts, int axis);
Value pad(Value x, Shape before, Shape after, Value fill);
Value expand(Value x, Shape shape);
/// As ONNX's Gather. Constant indices are checked now, and become a slice if evenly spaced.
Value gather(Value x, Value indices, int axis);
/// A constant of that shape, with one value throughout.
Value filled(Builder& builder, Type type, Shape shape, double value);
/// A constant of Float32 or Float64.
Value real_constant(Builder& builder, Type type, Shape shape, const std::vector<double>& values);

Value convert(Value x, Type type);
/// The same bits as another type of the same size.
Value bit_cast(Value x, Type type);
/// Integers that order as the values do. Both zeros are one key, and every NaN is one above all.
Value sort_keys(Value x);
Value unary(UnaryFunction function, Value x, float alpha = 0, float beta = 0);
Value binary(BinaryFunction function, Value a, Value b);
Value select(Value condition, Value then, Value otherwise);
/// A scalar of x's type.
Value scalar_like(Value x, double value);

Value quantise(Value x, Quantisation to);
Value dequantise(Value x, Quantisation from);
/// Turns UInt8 or UInt16 into the signed type by subtracting `unsigned_offset`, or back.
Value flip_sign(Value x);
/// 128 for UInt8, 32768 for UInt16, and otherwise 0.
std::int32_t unsigned_offset(Type type);
bool is_sign_flip(const Node& node);
bool is_sign_flip(const op::Lookup& lookup);

/// Over any axes, which stay with size 1.
Value reduce(Reduction reduction, Value x, Axes axes);
Value softmax(Value x, int axis, bool log = false);
/// As NumPy's matmul, so either side may be a vector.
Value matmul(Value a, Value b);

inline Value operator+(Value a, Value b) {
  return binary(BinaryFunction::Add, a, b);
}
inline Value operator-(Value a, Value b) {
  return binary(BinaryFunction::Subtract, a, b);
}
inline Value operator*(Value a, Value b) {
  return binary(BinaryFunction::Multiply, a, b);
}
inline Value operator/(Value a, Value b) {
  return binary(BinaryFunction::Divide, a, b);
}
inline Value operator+(Value a, double b) {
  return a + scalar_like(a, b);
}
inline Value operator-(Value a, double b) {
  return a - scalar_like(a, b);
}
inline Value operator*(Value a, double b) {
  return a * scalar_like(a, b);
}
inline Value operator/(Value a, double b) {
  return a / scalar_like(a, b);
}

}  // namespace ingot::compiler
