#pragma once

// How the integer recurrent layer and the product of two activations lay out their scratch. Sizes
// that overflow are above `max_bytes`.

#include <cstdint>

#include "ingot/detail/format/schema.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

constexpr std::uint32_t gates_of(schema::Cell cell) {
  return cell == schema::Cell::Rnn ? 1 : (cell == schema::Cell::Lstm ? 4 : 3);
}

/// For each unit of each item: 32 bits for each gate and each state, and then 16 that the weights
/// multiply. The dense layers' own scratch follows.
inline std::uint32_t recurrent_state_bytes(schema::Cell cell, std::uint32_t batch,
                                           std::uint32_t size) {
  const std::uint32_t words = gates_of(cell) + (cell == schema::Cell::Lstm ? 2 : 1);
  return padded_to(checked_product({batch, size, 4 * words + 2}), scratch_alignment);
}

/// A matrix product copies one row of its left factor, and as many columns of its right as fit, to
/// lines of 16-bit values. Each is padded with zeros to whole bursts, and followed by its total.
struct ProductLines {
  static constexpr std::uint32_t burst = 16;

  /// `depth` is at most `max_bytes`.
  static constexpr std::uint32_t length(std::uint32_t depth) { return padded_to(depth, burst); }
  static std::uint32_t bytes(std::uint32_t depth) {
    return checked_product({length(depth), 2}) + scratch_alignment;
  }
};

}  // namespace ingot::INGOT_DETAIL::catalogue
