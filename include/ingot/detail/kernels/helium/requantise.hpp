#pragma once

#include <arm_mve.h>

#include <cstdint>

#include "ingot/detail/format/requantise.hpp"
#include "ingot/detail/kernels/isa.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// `Requantiser` for four sums, which have had their boost.
struct LaneRequantiser {
  explicit LaneRequantiser(const Requantiser& requantise)
      : offset(requantise.offset),
        left_shift(-requantise.shift),
        min(vdupq_n_s32(requantise.min)),
        max(vdupq_n_s32(requantise.max)) {}

  INGOT_INLINE int32x4_t operator()(int32x4_t sums, int32x4_t multipliers) const {
    const int32x4_t scaled = vaddq_n_s32(vmulhq_s32(sums, multipliers), offset);
    return vminq_s32(vmaxq_s32(vshlq_r_s32(scaled, left_shift), min), max);
  }

  std::int32_t offset;
  std::int32_t left_shift;
  int32x4_t min;
  int32x4_t max;
};

}  // namespace cortex_m
}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
