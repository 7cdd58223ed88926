#pragma once

// Arithmetic on Float64, an element at a time. Its steps are kinds of their own, so that firmware
// whose plan has none links no functions of doubles.

#include <cmath>

#include "ingot/detail/kernels/simd/binary.hpp"
#include "ingot/detail/kernels/simd/unary.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

inline double float64_function(schema::UnaryFunction function, double x, double alpha,
                               double beta) {
  using Function = schema::UnaryFunction;
  const auto wide = static_cast<Real<double>>(x);
  const auto clamped = [](double value, double low, double high) {
    return combine(schema::BinaryFunction::Minimum,
                   combine(schema::BinaryFunction::Maximum, value, low), high);
  };
  const auto logistic = [&] {
    return quotient(1.0, 1 + opaque(static_cast<double>(std::exp(-wide))));
  };
  constexpr double root_of_half = 0.70710678118654752440;
  switch (function) {
    case Function::Abs:
      return std::fabs(x);
    case Function::Negate:
      return -x;
    case Function::Clamp:
      return clamped(x, alpha, beta);
    case Function::LeakyRelu:
      return combine(schema::BinaryFunction::PRelu, x, alpha);
    case Function::HardSigmoid:
      return clamped(alpha * x + beta, 0, 1);
    case Function::HardSwish:
      return x * clamped(x / 6 + 0.5, 0, 1);
    case Function::Sigmoid:
      return logistic();
    case Function::Swish:
      return x * logistic();
    case Function::Gelu:
      return x * static_cast<double>(std::erfc(-wide * root_of_half)) / 2;
    case Function::Tanh:
      return static_cast<double>(std::tanh(wide));
    case Function::Exp:
      return static_cast<double>(std::exp(wide));
    case Function::Erf:
      return static_cast<double>(std::erf(wide));
    case Function::Sqrt:
      return std::sqrt(x);
    case Function::Reciprocal:
      return quotient(1.0, x);
    default:
      return static_cast<double>(rare_function(function, x));
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
