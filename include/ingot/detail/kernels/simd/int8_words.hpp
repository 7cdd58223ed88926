#pragma once

// The vector types of the int8 kernels. Plain arithmetic on them is the compiler's; what it cannot
// express comes from an instruction set's int8_lanes.hpp, which the one here describes.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/format/requantise.hpp"
#include "ingot/detail/kernels/simd/floats.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

using catalogue::vector_depth_group;
using catalogue::vector_group_bytes;
using catalogue::vector_tile;

/// An input as the multiplier takes it.
using Staged = Int8Family::Staged;
static_assert(Int8Family::lanes() == lanes);

/// `lanes` sums. They are unsigned, so that they may wrap.
using Words = std::uint32_t __attribute__((vector_size(4 * lanes)));
using SignedWords = std::int32_t __attribute__((vector_size(4 * lanes)));
/// The bytes of four `Words`.
using ByteVector = std::int8_t __attribute__((vector_size(4 * lanes)));
using SixteenBytes = std::int8_t __attribute__((vector_size(16)));

template <class Vector>
INGOT_INLINE Vector load_vector(const void* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class Vector>
INGOT_INLINE void store_vector(void* to, Vector vector) {
  std::memcpy(to, &vector, sizeof vector);
}

/// Between the compiler's vectors of integers and the types that intrinsics take.
template <class To, class From>
INGOT_INLINE To as(From vector) {
  return reinterpret_cast<To>(vector);
}

template <class Vector>
INGOT_INLINE Vector larger(Vector a, Vector b) {
  return a > b ? a : b;
}

template <class Vector>
INGOT_INLINE Vector smaller(Vector a, Vector b) {
  return a < b ? a : b;
}

INGOT_INLINE Words repeated(std::int32_t value) {
  return Words{} + static_cast<std::uint32_t>(value);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
