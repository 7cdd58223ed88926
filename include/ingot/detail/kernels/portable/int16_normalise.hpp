#pragma once

// Finds what brings a row of integers to a length of 1. The sums are exact and the mean has a
// fraction, so a row whose spread is a step or two comes out as well as any other.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/arithmetic.hpp"
#include "ingot/detail/format/requantise.hpp"

namespace ingot::INGOT_DETAIL {

inline constexpr int mean_fraction_bits = 14;

/// 2^45 / sqrt(value), for a value of at least 2^30.
inline std::uint32_t inverse_root(std::uint32_t value) {
  const auto upper = [](std::uint32_t a, std::uint32_t b, int bits) {
    return static_cast<std::uint32_t>(std::uint64_t{a} * b >> bits);
  };
  // With m = value / 2^32, the line 2.125 - 1.21875 m is within a tenth. Each of Newton's steps
  // then about squares the error.
  std::uint32_t root = (17U << 26) - (value >> 8) * 39;
  for (int step = 0; step < 3; ++step) {
    root = upper(root, (3U << 29) - upper(upper(value, root, 32), root, 29), 30);
  }
  return root;
}

/// Gives each value of a row, less the centre, as a share of the row's length, in units of 2^-30.
class UnitRow {
 public:
  template <class Integer>
  UnitRow(const Integer* values, std::uint32_t count, const schema::Int16Normalise& how) {
    // From the lowest value that the type has, so that all is unsigned.
    std::uint64_t total = 0;
    std::uint64_t squares = 0;
    for (std::size_t index = 0; index < count; ++index) {
      const std::uint32_t value = raised(values[index]);
      total += value;
      squares += std::uint64_t{value * value};
    }
    centre_ = how.centre() ? static_cast<std::uint32_t>(
                                 wide_quotient((total << mean_fraction_bits) + count / 2, count))
                           : raised(how.zero_point()) << mean_fraction_bits;
    // The squares about the whole number nearest to the centre, less what its distance adds.
    const std::uint64_t nearest =
        (centre_ + (1U << (mean_fraction_bits - 1))) >> mean_fraction_bits;
    const std::uint64_t excess = total - nearest * count;
    const std::uint64_t added = excess * (centre_ - (nearest << mean_fraction_bits));
    const int bits = how.fraction_bits();
    squares -= nearest * (total + excess);
    set_gain((squares << bits) - (added >> (mean_fraction_bits - bits)) + how.epsilon(), bits);
  }

  INGOT_INLINE std::int32_t share(std::int32_t value) const {
    const auto distance =
        static_cast<std::int32_t>(((raised(value) << mean_fraction_bits) - centre_) << boost_);
    return static_cast<std::int32_t>(std::int64_t{distance} * gain_ >> 29);
  }

 private:
  static INGOT_INLINE std::uint32_t raised(std::int32_t value) {
    return static_cast<std::uint32_t>(value - INT16_MIN);
  }

  /// The square of the length has an even number of bits of fraction.
  void set_gain(std::uint64_t square, int bits) {
    square = std::max<std::uint64_t>(square, 1);
    const int spare = __builtin_clzll(square) / 2 * 2;
    const std::uint32_t root = inverse_root(static_cast<std::uint32_t>((square << spare) >> 32));
    // No distance is beyond 2 to this power.
    const int exponent = (64 - spare - bits) / 2;
    const int boost = 30 - mean_fraction_bits - exponent;
    boost_ = std::max(boost, 0);
    gain_ = static_cast<std::int32_t>(root >> (boost_ - boost));
  }

  std::uint32_t centre_ = 0;
  int boost_ = 0;
  std::int32_t gain_ = 0;
};

}  // namespace ingot::INGOT_DETAIL
