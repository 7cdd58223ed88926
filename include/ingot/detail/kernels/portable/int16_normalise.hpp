#pragma once

// Finds what brings a row of integers to a length of 1. The sums are exact and the mean has a
// fraction, so a row whose spread is a step or two comes out as well as any other.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/arithmetic.hpp"
#include "ingot/detail/kernels/portable/one_lane.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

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

/// From the lowest value that Int16 has, so that all is unsigned.
template <class Words>
INGOT_INLINE Words raised(Words values) {
  return values + Sum{-INT16_MIN};
}

/// The sums of a row's raised values, and of their squares.
struct Moments {
  std::uint64_t total = 0;
  std::uint64_t squares = 0;
};

template <class Lanes, class Integer>
Moments moments_of(const Integer* values, std::size_t count) {
  Moments moments;
  std::size_t index = 0;
  if constexpr (Lanes::count > 1) {
    // So many values, or halves of their squares, fit 32 bits.
    constexpr std::size_t most_terms = 65536;
    while (index + Lanes::count <= count) {
      typename Lanes::Words parts[3] = {};
      const std::size_t end = index + std::min(count - index, most_terms);
      for (; index + Lanes::count <= end; index += Lanes::count) {
        const auto words = raised(Lanes::load(values + index));
        parts[0] += words;
        parts[1] += words * words & 0xFFFFU;
        parts[2] += words * words >> 16;
      }
      Sum sums[3] = {};
      for (std::size_t part = 0; part < 3; ++part) {
        Sum each[Lanes::count];
        Lanes::store(each, parts[part]);
        for (const Sum sum : each) {
          sums[part] += sum;
        }
      }
      moments.total += sums[0];
      moments.squares += sums[1] + (std::uint64_t{sums[2]} << 16);
    }
  }
  for (; index < count; ++index) {
    const Sum value = raised(OneLane::load(values + index));
    moments.total += value;
    moments.squares += std::uint64_t{value} * value;
  }
  return moments;
}

/// Gives each value of a row, less the centre, as a share of the row's length, in units of 2^-28.
class UnitRow {
 public:
  UnitRow(Moments moments, std::uint32_t count, const schema::Int16Normalise& how) {
    auto [total, squares] = moments;
    centre_ = how.centre() ? static_cast<std::uint32_t>(
                                 wide_quotient((total << mean_fraction_bits) + count / 2, count))
                           : raised(static_cast<Sum>(how.zero_point())) << mean_fraction_bits;
    // The squares about the whole number nearest to the centre, less what its distance adds.
    const std::uint64_t nearest =
        (centre_ + (1U << (mean_fraction_bits - 1))) >> mean_fraction_bits;
    const std::uint64_t excess = total - nearest * count;
    const std::uint64_t added = excess * (centre_ - (nearest << mean_fraction_bits));
    const int bits = how.fraction_bits();
    squares -= nearest * (total + excess);
    set_gain((squares << bits) - (added >> (mean_fraction_bits - bits)) + how.epsilon(), bits);
  }

  template <class Lanes>
  INGOT_INLINE typename Lanes::Words share(typename Lanes::Words values) const {
    const auto distances = (raised(values) << mean_fraction_bits) - centre_;
    return Lanes::upper_product(distances << boost_, Lanes::repeat(gain_));
  }

 private:
  /// The square of the length has an even number of bits of fraction.
  void set_gain(std::uint64_t square, int bits) {
    square = std::max<std::uint64_t>(square, 1);
    const int spare = __builtin_clzll(square) / 2 * 2;
    const std::uint32_t root = inverse_root(static_cast<std::uint32_t>((square << spare) >> 32));
    // No distance is beyond 2 to this power.
    const int exponent = (64 - spare - bits) / 2;
    const int boost = 30 - mean_fraction_bits - exponent;
    boost_ = std::max(boost, 0);
    gain_ =
        static_cast<std::int32_t>(std::min<std::uint32_t>(2 * root, INT32_MAX) >> (boost_ - boost));
  }

  std::uint32_t centre_ = 0;
  int boost_ = 0;
  std::int32_t gain_ = 0;
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
