#pragma once

// Scalar arithmetic that is IEEE 754's whatever the user's flags. Under -ffast-math or its parts, a
// compiler may regroup sums, divide by a reciprocal, and assume that no value is NaN or infinite.
// No pragma undoes that on every target, so kernels hide from it the values that matter.
// Each instruction set's floats.hpp has the vector forms.

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "ingot/detail/config/attributes.hpp"

namespace ingot::INGOT_DETAIL {

template <class To, class From>
INGOT_INLINE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

/// The unsigned integer as wide as a float or a double.
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
inline constexpr BitsOf<T> sign_bit = BitsOf<T>{1} << (8 * sizeof(T) - 1);
template <class T>
inline constexpr BitsOf<T> infinity_bits = sign_bit<T> -
                                           (BitsOf<T>{1} << (std::numeric_limits<T>::digits - 1));

/// Whether a comparison with NaN may come out true. Clang's -fno-honor-nans defines no macro.
#if defined(__clang__) || __FINITE_MATH_ONLY__
inline constexpr bool may_ignore_nan = true;
#else
inline constexpr bool may_ignore_nan = false;
#endif

/// The same number, of which the compiler then knows nothing: what made it is rounded, and is not
/// regrouped with what uses it. It costs no instruction.
template <class T, class = std::enable_if_t<std::is_arithmetic_v<T> > >
INGOT_INLINE T opaque(T x) {
  if constexpr (std::is_integral_v<T>) {
    __asm__("" : "+r"(x));
#if defined(__SSE2__)
  } else if constexpr (std::is_floating_point_v<T>) {
    __asm__("" : "+x"(x));
#elif defined(__aarch64__) && defined(__ARM_FP)
  } else if constexpr (std::is_floating_point_v<T>) {
    __asm__("" : "+w"(x));
#elif defined(__ARM_FP)
  } else if constexpr (std::is_same_v<T, float>) {
    __asm__("" : "+t"(x));
#endif
  } else {
    x = same_bits<T>(opaque(same_bits<BitsOf<T> >(x)));
  }
  return x;
}

template <class T>
INGOT_INLINE BitsOf<T> magnitude_bits(T x) {
  return opaque(same_bits<BitsOf<T> >(x)) & ~sign_bit<T>;
}

template <class T>
INGOT_INLINE bool is_nan(T x) {
  return magnitude_bits(x) > infinity_bits<T>;
}

template <class T>
INGOT_INLINE bool is_finite(T x) {
  return magnitude_bits(x) < infinity_bits<T>;
}

template <class T>
INGOT_INLINE bool is_plus_infinity(T x) {
  return opaque(same_bits<BitsOf<T> >(x)) == infinity_bits<T>;
}

template <class T = float>
INGOT_INLINE T plus_infinity() {
  return same_bits<T>(opaque(infinity_bits<T>));
}

template <class T = float>
INGOT_INLINE T not_a_number() {
  return same_bits<T>(opaque(infinity_bits<T> | infinity_bits<T> >> 1U));
}

/// Whether a plain comparison of the two can be trusted. Where it cannot, one is NaN.
template <class T>
INGOT_INLINE bool can_compare(T a, T b) {
  return !may_ignore_nan || !(is_nan(a) || is_nan(b));
}

// Each of these three is false if either number is NaN.

template <class T, class = std::enable_if_t<std::is_floating_point_v<T> > >
INGOT_INLINE bool is_equal(T a, T b) {
  return can_compare(a, b) && a == b;
}
template <class T, class = std::enable_if_t<std::is_floating_point_v<T> > >
INGOT_INLINE bool is_smaller(T a, T b) {
  return can_compare(a, b) && a < b;
}
template <class T>
INGOT_INLINE bool is_at_most(T a, T b) {
  return can_compare(a, b) && a <= b;
}

/// a / b, correctly rounded. The divisor seems new each time, so no reciprocal of it is kept.
template <class T>
INGOT_INLINE T quotient(T a, T b) {
  auto divisor = same_bits<BitsOf<T> >(b);
  __asm__ volatile("" : "+r"(divisor));
  return opaque(opaque(a) / same_bits<T>(divisor));
}

}  // namespace ingot::INGOT_DETAIL
