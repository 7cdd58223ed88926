#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/tuned.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

inline void look_up(const std::uint8_t* entries, const std::uint8_t* input, std::size_t count,
                    std::uint8_t* output) {
  std::size_t index = look_up_vectors(Int8Family(), entries, input, count, output);
#pragma GCC unroll 4
  for (; index < count; ++index) {
    output[index] = entries[input[index]];
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
