#pragma once

// How sums and floats round to integers. Every kernel on every target gives the bytes that these
// do.

#include <algorithm>
#include <cstdint>
#include <limits>

#include "ingot/detail/base/ieee.hpp"
#include "ingot/detail/format/schema.hpp"

namespace ingot::INGOT_DETAIL {

/// Up to this, a zero point shifted left still adds to the upper half of a product in 32 bits.
inline constexpr int max_requantise_shift = 22;

inline bool is_sound(const schema::Requantise& requantise) {
  return requantise.boost() < 32 && requantise.shift() >= 1 &&
         requantise.shift() <= max_requantise_shift && requantise.min() <= requantise.max();
}

inline bool is_sound(const schema::Requantise16& requantise, Type output) {
  return requantise.boost() < 32 && requantise.shift() >= 1 &&
         requantise.shift() <= max_requantise_shift && requantise.min() <= requantise.max() &&
         (output == Type::Int16 ||
          (output == Type::Int8 && requantise.min() >= INT8_MIN && requantise.max() <= INT8_MAX));
}

/// Adding this to a small float leaves no bits for a fraction, so the addition rounds ties to even.
inline constexpr float tie_rounder = 0x1.8p23F;

/// Scalar sums are unsigned, so that a damaged plan makes them wrap, as vectors do.
using Sum = std::uint32_t;

inline Sum times(std::int32_t a, std::int32_t b) {
  return static_cast<Sum>(a) * static_cast<Sum>(b);
}

/// A sound `schema::Requantise`, ready for use.
struct Requantiser {
  explicit Requantiser(const schema::Requantise& requantise)
      : boost(requantise.boost()),
        shift(requantise.shift()),
        offset((2 * requantise.zero_point() + 1) * (1 << (shift - 1))),
        min(requantise.min()),
        max(requantise.max()) {}

  INGOT_INLINE std::int8_t operator()(Sum sum, std::int32_t multiplier) const {
    const std::int64_t product = std::int64_t{static_cast<std::int32_t>(sum << boost)} * multiplier;
    const std::int32_t rounded = (static_cast<std::int32_t>(product >> 32) + offset) >> shift;
    return static_cast<std::int8_t>(std::clamp(rounded, min, max));
  }

  int boost;
  int shift;
  /// The zero point and a half, before the shift.
  std::int32_t offset;
  std::int32_t min;
  std::int32_t max;
};

/// At -Os, compilers make a call of `std::clamp`, with its arguments in memory.
template <class Integer>
INGOT_INLINE Integer bounded(Integer value, Integer low, Integer high) {
  return value < low ? low : (value > high ? high : value);
}

/// `Requantiser` for `schema::Requantise16`, whose zero point is too large to join the offset.
struct Requantiser16 {
  explicit Requantiser16(const schema::Requantise16& requantise)
      : boost(requantise.boost()),
        shift(requantise.shift()),
        half(1 << (shift - 1)),
        zero_point(requantise.zero_point()),
        min(requantise.min()),
        max(requantise.max()) {}

  INGOT_INLINE std::int32_t operator()(Sum sum, std::int32_t multiplier) const {
    const std::int64_t product = std::int64_t{static_cast<std::int32_t>(sum << boost)} * multiplier;
    const std::int32_t rounded = (static_cast<std::int32_t>(product >> 32) + half) >> shift;
    return bounded(rounded + zero_point, min, max);
  }

  int boost;
  int shift;
  std::int32_t half;
  std::int32_t zero_point;
  std::int32_t min;
  std::int32_t max;
};

/// As ONNX's QuantizeLinear. NaN gives the lowest value.
template <class Integer = std::int8_t>
inline Integer quantise(float value, float scale, std::int32_t zero_point) {
  constexpr std::int32_t highest = std::numeric_limits<Integer>::max();
  constexpr std::int32_t lowest = -highest - 1;
  // The bits of the sum count whole steps. Further out they still rise with it, or are negative.
  const auto bits = opaque(same_bits<std::int32_t>(quotient(value, scale) + tie_rounder));
  const std::int32_t zero = same_bits<std::int32_t>(tie_rounder) - zero_point;
  const bool is_lowest =
      bits < zero + lowest || bits > static_cast<std::int32_t>(infinity_bits<float>);
  return static_cast<Integer>(is_lowest ? lowest : std::min(bits - zero, highest));
}

}  // namespace ingot::INGOT_DETAIL
