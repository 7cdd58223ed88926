#pragma once

#include <arm_mve.h>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/int8_maximum.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

struct HeliumBytes {
  static constexpr std::uint32_t count = 16;

  static INGOT_INLINE void store_largest(const std::int8_t* a, const std::int8_t* b,
                                         const std::int8_t* c, std::int8_t* to) {
    vstrbq_s8(to, vmaxq_s8(vmaxq_s8(vldrbq_s8(a), vldrbq_s8(b)), vldrbq_s8(c)));
  }
};

}  // namespace cortex_m

INGOT_INLINE Range pool_largest_vectors(AnyInt8 /*family*/, const Image& input, const Image& output,
                                        const schema::Window& window, std::uint32_t y) {
  return cortex_m::pool_largest<cortex_m::HeliumBytes>(input, output, window, y);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
