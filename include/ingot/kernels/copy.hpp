#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/kernels/isa.hpp"

namespace ingot::detail {
inline namespace INGOT_ISA {

/// One loop of a copy, with steps in bytes.
struct CopyLoop {
  std::ptrdiff_t count = 1;
  std::ptrdiff_t from_step = 0;
  std::ptrdiff_t to_step = 0;
};

/// Two nested loops over pieces of `bytes`, which is a constant unless `fixed_bytes` is 0. The
/// inner loop is cut into strips, so that a transposition uses each cache line before losing it.
template <std::size_t fixed_bytes>
void copy_pieces(const std::byte* from, std::byte* to, CopyLoop outer, CopyLoop inner,
                 std::size_t bytes) {
  const std::ptrdiff_t strip = outer.count == 1 ? inner.count : 64;
  for (std::ptrdiff_t first = 0; first < inner.count; first += strip) {
    const std::ptrdiff_t last = std::min(first + strip, inner.count);
    for (std::ptrdiff_t row = 0; row < outer.count; ++row) {
      const std::byte* from_row = from + row * outer.from_step;
      std::byte* to_row = to + row * outer.to_step;
#pragma GCC unroll 4
      for (std::ptrdiff_t index = first; index < last; ++index) {
        std::memmove(to_row + index * inner.to_step, from_row + index * inner.from_step,
                     fixed_bytes == 0 ? bytes : fixed_bytes);
      }
    }
  }
}

inline void copy_pieces(const std::byte* from, std::byte* to, CopyLoop outer, CopyLoop inner,
                        std::size_t bytes) {
  switch (bytes) {
    case 1:
      return copy_pieces<1>(from, to, outer, inner, bytes);
    case 4:
      return copy_pieces<4>(from, to, outer, inner, bytes);
    case 8:
      return copy_pieces<8>(from, to, outer, inner, bytes);
    case 16:
      return copy_pieces<16>(from, to, outer, inner, bytes);
    default:
      return copy_pieces<0>(from, to, outer, inner, bytes);
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::detail
