#pragma once

// The functions of a recurrent cell, in fixed point. Values have 16 bits of fraction, and the gates
// that scale them have 26.

#include <array>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/portable/long_products.hpp"

namespace ingot::INGOT_DETAIL {

inline constexpr int cell_fraction_bits = 16;
/// Entries of the table are 2^-6 apart, which leaves so many bits to interpolate by.
inline constexpr int between_entries_bits = cell_fraction_bits - 6;
inline constexpr int gate_bits = cell_fraction_bits + between_entries_bits;

/// tanh from 0 to 6, beyond which it is 1 to within 2^-16.
inline constexpr auto tanh_table = [] {
  constexpr std::uint64_t one = std::uint64_t{1} << 31;
  constexpr std::uint64_t ratio = 2081412522;  // exp(-2^-5)
  std::array<std::uint16_t, 6 * 64 + 1> table{};
  std::uint64_t power = one;
  for (std::size_t index = 0; index < table.size(); ++index) {
    const std::uint64_t twice = ((one - power) << (cell_fraction_bits + 1)) / (one + power);
    table[index] = static_cast<std::uint16_t>((twice + 1) / 2);
    power = (power * ratio + one / 2) / one;
  }
  return table;
}();

/// tanh of the value, or with `halvings` of 1 of its half, as a gate. It is within 2^-14.
template <int halvings>
INGOT_INLINE std::int32_t fine_tanh(std::int32_t value) {
  const auto bits = static_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = (value < 0 ? 0 - bits : bits) >> halvings;
  const std::uint32_t index = magnitude >> between_entries_bits;
  std::int32_t result = std::int32_t{1} << gate_bits;
  if (index < tanh_table.size() - 1) {
    const std::int32_t below = tanh_table[index];
    const auto share = static_cast<std::int32_t>(magnitude % (1U << between_entries_bits));
    result = (below << between_entries_bits) + (tanh_table[index + 1] - below) * share;
  }
  return value < 0 ? -result : result;
}

INGOT_INLINE std::int32_t fixed_tanh(std::int32_t value) {
  return (fine_tanh<0>(value) + (1 << (between_entries_bits - 1))) >> between_entries_bits;
}

/// The sigmoid, which reaches exactly 0 and 1, so that a state can be dropped or kept for ever.
INGOT_INLINE std::int32_t gate_of(std::int32_t value) {
  return (fine_tanh<1>(value) + (std::int32_t{1} << gate_bits)) >> 1;
}

INGOT_INLINE std::int32_t gated(std::int32_t gate, std::int32_t value) {
  return rounded_product<gate_bits>(gate, value);
}

}  // namespace ingot::INGOT_DETAIL
