#pragma once

// What every file of handlers needs: the call, the expressions, and some more shorthand.

#include <cstdint>
#include <limits>
#include <string_view>

#include "compiler/graph/expressions.hpp"
#include "compiler/import/onnx/call.hpp"
#include "compiler/import/onnx/operators/families.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {

inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr int any_rank = static_cast<int>(limits::rank);

template <class Container>
std::int64_t length(const Container& values) {
  return static_cast<std::int64_t>(values.size());
}
std::int64_t floor_divide(std::int64_t a, std::int64_t b);
inline std::int64_t ceil_divide(std::int64_t a, std::int64_t b) {
  return -floor_divide(-a, b);
}

/// Sizes [first, last) of a shape, or all from `first` on.
Shape sizes(const Shape& shape, int first, int last);
inline Shape sizes(const Shape& shape, int first) {
  return sizes(shape, first, static_cast<int>(shape.size()));
}
Shape joined(Shape front, const Shape& back);
/// first, first + 1, ... up to but not including `last`.
Axes axis_range(int first, int last);
/// Normalises each axis, and refuses one that comes twice.
Axes distinct_axes(const Shape& axes, int rank);
void expect_shape(Value x, const Shape& shape, std::string_view what);
void expect_count(std::size_t count, std::int64_t expected, std::string_view what);

/// Replaces axes [first, last) with others that hold as many elements.
Value regroup(Value x, int first, int last, const Shape& replacement);
/// Makes axes [first, last) one.
Value merge_axes(Value x, int first, int last);
/// One position of an axis, without that axis.
Value element(Value x, int axis, std::int64_t position);
Value stack(Values parts, int axis);
Value reversed(Value x, int axis);
/// Reshapes a vector to broadcast along one axis of a tensor of that rank.
Value along(Value vector, int axis, int rank);
/// Negative amounts crop.
Value pad_axis(Value x, int axis, std::int64_t before, std::int64_t after, double fill = 0);
inline Value channels_last(Value x) {
  return move_axis(x, 1, x.rank() - 1);
}
inline Value channels_first(Value x) {
  return move_axis(x, x.rank() - 1, 1);
}
/// Returns a parameter that must broadcast to x without making it larger.
Value fitted(Value parameter, Value x, std::string_view what);

/// The Int64 constant 0, 1, ... count - 1.
Value iota(const Call& call, std::int64_t count);
template <class T>
Value vector_constant(const Call& call, const std::vector<T>& values) {
  return call.builder().constant({length(values)}, values);
}
/// A constant of Float32 or Float64.
Value real_constant(const Call& call, Type type, Shape shape, const std::vector<double>& values);
inline Value take(const Call& call, Value x, int axis, const Shape& positions) {
  return gather(x, vector_constant(call, positions), axis);
}
/// As ONNX's GatherElements, with indices of x's shape but for the axis.
inline Value take_elements(Value x, Value indices, int axis) {
  return x.builder().add(op::Gather{axis, true}, {x, indices});
}
/// Indices as Int64, with negative ones counted back from `size`.
Value wrapped_indices(Value indices, Value size);

/// Notes that a vector with a scale for each element names some other axis for them.
inline void repair_axis_of_vector(const Call& call, std::int64_t axis) {
  call.repair(fmt::format("read quantisation axis {} of a vector as 0, its only axis", axis));
}

/// Gives the values one type, as PyTorch would have. Having to is a repair.
Values with_common_type(const Call& call, Values values);

/// Float32, unless it is Float64 already.
inline Value as_float(Value x) {
  return x.type() == Type::Float64 ? x : convert(x, Type::Float32);
}
/// As a float that holds its values: Float64 for integers of more than 16 bits.
inline Value as_exact_float(Value x) {
  return detail::is_float(x.type()) || size_of(x.type()) <= 2 ? as_float(x)
                                                              : convert(x, Type::Float64);
}
/// The result of an operator that gives float32 whatever its input.
inline Item float32_item(Value x) {
  return Item::of(convert(x, Type::Float32));
}
inline Value negative(Value x) {
  return unary(UnaryFunction::Negate, x);
}
inline Value square(Value x) {
  return x * x;
}
inline Value absolute(Value x) {
  return unary(UnaryFunction::Abs, x);
}
inline Value square_root(Value x) {
  return unary(UnaryFunction::Sqrt, x);
}
inline Value exponential(Value x) {
  return unary(UnaryFunction::Exp, x);
}
inline Value logarithm(Value x) {
  return unary(UnaryFunction::Log, x);
}
inline Value sigmoid(Value x) {
  return unary(UnaryFunction::Sigmoid, x);
}
inline Value hyperbolic_tangent(Value x) {
  return unary(UnaryFunction::Tanh, x);
}
inline Value clamp(Value x, float low, float high) {
  return unary(UnaryFunction::Clamp, x, low, high);
}
inline Value minimum(Value a, Value b) {
  return binary(BinaryFunction::Minimum, a, b);
}
inline Value maximum(Value a, Value b) {
  return binary(BinaryFunction::Maximum, a, b);
}
inline Value equal(Value a, Value b) {
  return binary(BinaryFunction::Equal, a, b);
}
inline Value less(Value a, Value b) {
  return binary(BinaryFunction::Less, a, b);
}
inline Value at_most(Value a, Value b) {
  return binary(BinaryFunction::LessOrEqual, a, b);
}
inline Value both(Value a, Value b) {
  return binary(BinaryFunction::And, a, b);
}
inline Value either(Value a, Value b) {
  return binary(BinaryFunction::Or, a, b);
}
inline Value negation(Value x) {
  return unary(UnaryFunction::Not, x);
}
inline Value sum(Value x, Axes axes) {
  return reduce(Reduction::Sum, x, std::move(axes));
}
inline Value mean(Value x, Axes axes) {
  return reduce(Reduction::Mean, x, std::move(axes));
}
/// x where the condition holds, and a number elsewhere.
inline Value masked(Value condition, Value x, double otherwise) {
  return select(condition, x, scalar_like(x, otherwise));
}
/// x / divisor, or x where the divisor is 0.
inline Value divided_unless_zero(Value x, Value divisor) {
  return x / select(equal(divisor, scalar_like(x, 0)), scalar_like(x, 1), divisor);
}
/// Of a float, by cheaper means where the exponent allows.
Value power(Value x, double exponent);
/// (sum of |x|^p)^(1/p), over axes that stay with size 1.
Value norm(Value x, const Axes& axes, double p);

}  // namespace ingot::compiler::importer
