#pragma once

// Elementary functions on vectors. They use only arithmetic, so every host folds them alike.

#include <cstddef>
#include <type_traits>

#include "ingot/detail/kernels/simd/floats.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// The type in which the C library is called for a float or a double. The build that folds
/// constants takes a wider one, so that libraries agree on the rounded result.
#if defined(INGOT_FOLDS_CONSTANTS)
template <class T>
using Real = std::conditional_t<std::is_same_v<T, float>, double, long double>;
#elif defined(INGOT_PORTABLE)
template <class T>
using Real = double;
#else
template <class T>
using Real = T;
#endif

INGOT_INLINE float total_of(Floats values) {
  return fold_lanes(values, [](float a, float b) INGOT_LAMBDA { return a + b; });
}

/// Horner's rule, with the highest coefficient first.
template <class... Rest>
INGOT_INLINE Floats polynomial(Floats x, float highest, Rest... rest) {
  Floats sum(highest);
  ((sum = multiply_add(sum, x, Floats(rest))), ...);
  return sum;
}

/// Within 3 ulp. Results below about 2e-38 are zero.
INGOT_INLINE Floats exponential(Floats x) {
  // x = n ln 2 + r. Adding 1.5 x 2^23 rounds to an integer, and leaves n + 126 in the low bits.
  // That scales by 2^(n - 1), with the series doubled, so that n = 128 needs no special case.
  constexpr float rounder = 12582912.0F + 126.0F;
  x = clamp(x, -87.5F, 89.0F);
  const Floats biased = opaque(multiply_add(x, Floats(1.44269504F), Floats(rounder)));
  const Floats n = opaque(biased - Floats(rounder));
  Floats r = opaque(multiply_add(n, Floats(-0.693359375F), x));
  r = multiply_add(n, Floats(2.12194440e-4F), r);
  const Floats doubled =
      polynomial(r, 2.0F / 720, 2.0F / 120, 2.0F / 24, 2.0F / 6, 1.0F, 2.0F, 2.0F);
  return opaque(opaque(doubled) * from_bits(bits_of(biased) << 23U));
}

INGOT_INLINE Floats sigmoid(Floats x) {
  return divide(Floats(1.0F), Floats(1.0F) + exponential(-x));
}

/// Near zero, where the closed form cancels, this and `error_function` use their Taylor series.
INGOT_INLINE Floats hyperbolic_tangent(Floats x) {
  const Floats near = x * polynomial(x * x, 62.0F / 2835, -17.0F / 315, 2.0F / 15, -1.0F / 3, 1.0F);
  const Floats far = Floats(1.0F) - divide(Floats(2.0F), exponential(x + x) + Floats(1.0F));
  return choose(absolute(x) < Floats(0.3F), near, far);
}

/// 1 - erf(x) for x >= 0: formula 7.1.26 of Abramowitz and Stegun, whose error is below 1.5e-7.
INGOT_INLINE Floats error_tail(Floats x) {
  const Floats t = divide(Floats(1.0F), multiply_add(x, Floats(0.3275911F), Floats(1.0F)));
  return t * exponential(-x * x) *
         polynomial(t, 1.061405429F, -1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F);
}

INGOT_INLINE Floats error_function(Floats x) {
  const Floats size = absolute(x);
  const Floats near = x * Floats(1.12837917F) *
                      polynomial(x * x, 1.0F / 216, -1.0F / 42, 1.0F / 10, -1.0F / 3, 1.0F);
  const Floats tail = error_tail(size);
  const Floats far = choose(x < Floats(0.0F), tail - Floats(1.0F), Floats(1.0F) - tail);
  return choose(size < Floats(0.4F), near, far);
}

INGOT_INLINE Floats gelu(Floats x) {
  const Floats beyond = error_tail(absolute(x) * Floats(0.707106781F)) * Floats(0.5F);
  return x * choose(x < Floats(0.0F), beyond, Floats(1.0F) - beyond);
}

INGOT_INLINE Floats least_or_nan(Floats a, Floats b) {
  return choose(is_equal(a, a), choose(is_smaller(a, b), a, b), a);
}
INGOT_INLINE Floats greatest_or_nan(Floats a, Floats b) {
  return choose(is_equal(a, a), choose(is_smaller(b, a), a, b), a);
}

INGOT_INLINE Floats parametric_relu(Floats x, Floats slope) {
  return choose(x < Floats(0.0F), x * slope, x);
}

INGOT_INLINE Floats hard_swish(Floats x) {
  const Floats ramp = multiply_add(x, Floats(1.0F / 6), Floats(0.5F));
  return x * minimum(maximum(ramp, Floats(0.0F)), Floats(1.0F));
}

/// The sum of `term(value)` over an array. The term of a zero need not be zero.
template <class Term>
INGOT_INLINE float sum_of(const float* values, std::size_t count, Term term) {
  // Several sums hide the latency of addition and keep its rounding errors small.
  Floats sums[4] = {Floats(0.0F), Floats(0.0F), Floats(0.0F), Floats(0.0F)};
  std::size_t index = 0;
  for (; index + std::size_t{4} * lanes <= count; index += std::size_t{4} * lanes) {
    INGOT_UNROLL
    for (std::size_t part = 0; part < 4; ++part) {
      sums[part] += term(load(values + index + part * lanes));
    }
  }
  for (; index + lanes <= count; index += lanes) {
    sums[0] += term(load(values + index));
  }
  if (lanes > 1 && index < count) {
    static constexpr float order[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const auto rest = static_cast<std::uint32_t>(count - index);
    sums[1] += choose(load(order) < Floats(static_cast<float>(rest)),
                      term(load(values + index, rest)), Floats(0.0F));
  }
  return total_of((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

INGOT_INLINE float sum_of(const float* values, std::size_t count) {
  return sum_of(values, count, [](Floats x) { return x; });
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
