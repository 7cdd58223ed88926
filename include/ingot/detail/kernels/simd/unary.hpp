#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/base/elements.hpp"
#include "ingot/detail/kernels/simd/groups.hpp"
#include "ingot/detail/kernels/simd/math.hpp"
#include "ingot/detail/kernels/simd/wide_math.hpp"

namespace ingot::INGOT_DETAIL {

inline std::int64_t integer_function(schema::UnaryFunction function, std::int64_t x, Type type) {
  const bool is_negative = is_less(x, 0, type);
  const auto negated = static_cast<std::int64_t>(0 - static_cast<std::uint64_t>(x));
  switch (function) {
    case schema::UnaryFunction::Abs:
      return is_negative ? negated : x;
    case schema::UnaryFunction::Negate:
      return negated;
    case schema::UnaryFunction::Sign:
      return is_negative ? -1 : static_cast<std::int64_t>(x != 0);
    case schema::UnaryFunction::Not:
      return type == Type::Bool ? 1 - x : ~x;
    default:
      return x;
  }
}

inline namespace INGOT_ISA {

template <class T>
Real<T> rare_function(schema::UnaryFunction function, T given) {
  using Function = schema::UnaryFunction;
  const auto x = static_cast<Real<T>>(given);
  if (!can_compare(given, given)) {
    return x;
  }
  switch (function) {
    case Function::Sign:
      return x > 0 ? 1 : (x < 0 ? -1 : x);
    case Function::Floor:
      return std::floor(x);
    case Function::Ceil:
      return std::ceil(x);
    case Function::Round:
      return std::nearbyint(x);
    case Function::Log:
      return std::log(x);
    case Function::Softplus:
      return std::fmax(x, Real<T>{0}) + std::log1p(std::exp(-std::fabs(x)));
    case Function::Sin:
      return std::sin(x);
    case Function::Cos:
      return std::cos(x);
    case Function::Tan:
      return std::tan(x);
    case Function::Asin:
      return std::asin(x);
    case Function::Acos:
      return std::acos(x);
    case Function::Atan:
      return std::atan(x);
    case Function::Sinh:
      return std::sinh(x);
    case Function::Cosh:
      return std::cosh(x);
    case Function::Asinh:
      return std::asinh(x);
    case Function::Acosh:
      return std::acosh(x);
    case Function::Atanh:
      return std::atanh(x);
    default:
      return x;
  }
}

template <class Function>
INGOT_NOINLINE void map_floats(const Runs& runs, Function function) {
  for (std::size_t run = 0; run < runs.count; ++run) {
    const float* input = runs.inputs[0].run<float>(run);
    auto* output = runs.output.run<float>(run);
    for_each_vector(runs.length, [&](std::size_t index, auto used) INGOT_LAMBDA {
      store(output + index, function(load(input + index, used)), used);
    });
  }
}

/// One channel of wider pixels, for which a part of a vector would be slow to load and store.
inline void copy_channel(const Runs runs) {
  for (std::size_t run = 0; run < runs.count; ++run) {
    std::memmove(runs.output.at(run, 0), runs.inputs[0].at(run, 0), sizeof(float));
  }
}

/// The input must not be broadcast.
inline void unary_floats(const Runs& runs, schema::UnaryFunction function, float alpha,
                         float beta) {
  using Function = schema::UnaryFunction;
  switch (function) {
    case Function::Identity:
      return lanes > 1 && runs.length == 1 ? copy_channel(runs)
                                           : map_floats(runs, [](Floats x) { return x; });
    case Function::Abs:
      return map_floats(runs, [](Floats x) { return absolute(x); });
    case Function::Negate:
      return map_floats(runs, [](Floats x) { return -x; });
    case Function::Clamp:
      return map_floats(runs, [=](Floats x) { return clamp(x, alpha, beta); });
    case Function::LeakyRelu:
      return map_floats(runs, [=](Floats x) { return parametric_relu(x, Floats(alpha)); });
    case Function::HardSigmoid:
      return map_floats(runs, [=](Floats x) {
        return clamp(multiply_add(x, Floats(alpha), Floats(beta)), 0, 1);
      });
    case Function::HardSwish:
      return map_floats(runs, [](Floats x) { return hard_swish(x); });
    case Function::Sigmoid:
      return map_floats(runs, [](Floats x) INGOT_LAMBDA { return sigmoid(x); });
    case Function::Swish:
      return map_floats(runs, [](Floats x) INGOT_LAMBDA { return x * sigmoid(x); });
    case Function::Gelu:
      return map_floats(runs, [](Floats x) INGOT_LAMBDA { return gelu(x); });
    case Function::Tanh:
      return map_floats(runs, [](Floats x) INGOT_LAMBDA { return hyperbolic_tangent(x); });
    case Function::Exp:
      return map_floats(runs, [](Floats x) INGOT_LAMBDA { return exponential(x); });
    case Function::Erf:
      return map_floats(runs, [](Floats x) INGOT_LAMBDA { return error_function(x); });
    case Function::Sqrt:
      return map_floats(runs, [](Floats x) { return square_root(x); });
    case Function::Reciprocal:
      return map_floats(runs, [](Floats x) { return divide(Floats(1.0F), x); });
#if defined(INGOT_WIDE_MATH)
    case Function::Floor:
      return map_floats(runs, [](Floats x) { return integer_below(x); });
    case Function::Ceil:
      return map_floats(runs, [](Floats x) { return integer_above(x); });
    case Function::Sign:
      return map_floats(runs, [](Floats x) { return sign_of(x); });
    case Function::Atan:
      return map_floats(runs, [](Floats x) INGOT_LAMBDA { return arctangent(x); });
    case Function::Asin:
      return map_floats(runs, [](Floats x) INGOT_LAMBDA { return arcsine(x); });
    case Function::Acos:
      return map_floats(runs, [](Floats x) INGOT_LAMBDA { return arccosine(x); });
    case Function::Round:
      return map_floats(runs, [](Floats x) { return nearest_integer(x); });
    case Function::Log:
      return map_floats(runs, [](Floats x) INGOT_LAMBDA { return logarithm(x); });
    case Function::Softplus:
      return map_floats(runs, [](Floats x) INGOT_LAMBDA { return softplus(x); });
    case Function::Sin:
    case Function::Cos:
      return map_floats(runs, [=](Floats x) INGOT_LAMBDA {
        return sine_or_cosine(x, function == Function::Cos);
      });
#elif !defined(INGOT_XSIMD)
    case Function::Log:
      return map_floats(runs, [](float x) {
        return can_compare(x, x) ? static_cast<float>(std::log(static_cast<Real<float>>(x))) : x;
      });
#endif
    default:
      return runs.each([&](std::size_t run, std::size_t element) {
        const float x = runs.inputs[0].run<float>(run)[element];
        runs.output.run<float>(run)[element] = static_cast<float>(rare_function(function, x));
      });
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
