#pragma once

// Loads and stores of the first few of four floats, for an instruction set without masks.

#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/isa.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// From 1 to 3 of them; the rest are zero.
template <class Quad>
INGOT_INLINE Quad load_few(const float* from, std::uint32_t count) {
  return Quad{from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, 0};
}

/// Stores `count` mod 4 of them.
template <class Quad>
INGOT_INLINE void store_few(float* to, Quad values, std::uint32_t count) {
  if ((count & 2U) != 0) {
    std::memcpy(to, &values, 2 * sizeof(float));
  }
  if ((count & 1U) != 0) {
    to[count & 2U] = (count & 2U) != 0 ? values[2] : values[0];
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
