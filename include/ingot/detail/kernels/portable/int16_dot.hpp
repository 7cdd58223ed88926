#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/catalogue/int16_scratch.hpp"
#include "ingot/detail/kernels/this_build.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// The exact sum of products of two lines of whole bursts. `has_bytes` says that the values of one
/// of them fit Int8.
///
/// Compilers use vectors for 32-bit sums, which hold 256 products of a byte. So without `has_bytes`
/// the first line is taken as its high and its low bytes.
template <bool has_bytes>
INGOT_INLINE std::int64_t dot_product(AnyFamily /*family*/, const std::int16_t* a,
                                      const std::int16_t* b, std::size_t length) {
  constexpr std::size_t most_terms = 256;
  constexpr std::size_t burst = catalogue::ProductLines::burst;
  std::int64_t total = 0;
  for (std::size_t done = 0; done < length; done += most_terms) {
    const std::size_t count = std::min(length - done, most_terms) / burst * burst;
    std::uint32_t low = 0;
    std::uint32_t high = 0;
    for (std::size_t index = 0; index < count; ++index) {
      const std::int16_t value = a[done + index];
      if constexpr (has_bytes) {
        low += static_cast<std::uint32_t>(value * b[done + index]);
      } else {
        low +=
            static_cast<std::uint32_t>(static_cast<std::int16_t>(value & 0xFF) * b[done + index]);
        high += static_cast<std::uint32_t>(static_cast<std::int16_t>(value >> 8) * b[done + index]);
      }
    }
    total += std::int64_t{static_cast<std::int32_t>(high)} * 256 + static_cast<std::int32_t>(low);
  }
  return total;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
