#pragma once

#include <arm_mve.h>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/int8_maximum.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

struct HeliumBytes {
  using Integer = std::int8_t;
  static constexpr std::uint32_t count = 16;

  static INGOT_INLINE void store_largest(const std::int8_t* a, const std::int8_t* b,
                                         const std::int8_t* c, std::int8_t* to) {
    vstrbq_s8(to, vmaxq_s8(vmaxq_s8(vldrbq_s8(a), vldrbq_s8(b)), vldrbq_s8(c)));
  }
};

struct HeliumShorts {
  using Integer = std::int16_t;
  static constexpr std::uint32_t count = 8;

  static INGOT_INLINE void store_largest(const Integer* a, const Integer* b, const Integer* c,
                                         Integer* to) {
    vstrhq_s16(to, vmaxq_s16(vmaxq_s16(vldrhq_s16(a), vldrhq_s16(b)), vldrhq_s16(c)));
  }
};

}  // namespace cortex_m

INGOT_INLINE Range pool_largest_vectors(AnyInt8 /*family*/, const Image& input, const Image& output,
                                        const schema::Window& window, std::uint32_t y) {
  return cortex_m::pool_largest<cortex_m::HeliumBytes>(input, output, window, y);
}

INGOT_INLINE Range pool_largest_int16_vectors(AnyInt8 /*family*/, const Image& input,
                                              const Image& output, const schema::Window& window,
                                              std::uint32_t y) {
  return cortex_m::pool_largest<cortex_m::HeliumShorts>(input, output, window, y);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
