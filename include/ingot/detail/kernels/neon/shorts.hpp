#pragma once

// What simd/int16_elementwise.hpp asks for, on NEON.

#include <cstdint>

#include "ingot/detail/kernels/neon/int8_lanes.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct Shorts {
  using Vector = std::int16_t __attribute__((vector_size(16)));

  static INGOT_INLINE Words widen(const std::int16_t* from) {
    return as<Words>(vmovl_s16(vld1_s16(from)));
  }

  static INGOT_INLINE Vector saturate(Words first, Words second) {
    return as<Vector>(
        vcombine_s16(vqmovn_s32(as<int32x4_t>(first)), vqmovn_s32(as<int32x4_t>(second))));
  }

  static INGOT_INLINE Words upper_product(Words a, Words b) {
    return as<Words>(vshrq_n_s32(vqdmulhq_s32(as<int32x4_t>(a), as<int32x4_t>(b)), 1));
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
