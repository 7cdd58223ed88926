#pragma once

#include <cstddef>

#include "ingot/detail/kernels/simd/floats.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

INGOT_INLINE std::size_t interleave_vectors(AnyFloat /*family*/, const float* from,
                                            std::size_t plane_stride, std::size_t planes,
                                            std::size_t pixels, float* to) {
  std::size_t x = 0;
  for (; planes == 3 && x + lanes <= pixels; x += lanes) {
    vst3q_f32(to + 3 * x, (float32x4x3_t{{vld1q_f32(from + x), vld1q_f32(from + plane_stride + x),
                                          vld1q_f32(from + 2 * plane_stride + x)}}));
  }
  return x;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
