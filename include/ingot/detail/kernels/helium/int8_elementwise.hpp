#pragma once

// The bulk of the int8 kernels that work element by element. Each returns how many elements it has
// taken; the portable kernel does the rest.

#include <arm_mve.h>

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/helium/requantise.hpp"
#include "ingot/detail/kernels/this_build.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

INGOT_INLINE uint32x4_t widen(const std::int8_t* from) {
  return vreinterpretq_u32_s32(vldrbq_s32(from));
}

template <class SumsAt>
INGOT_INLINE std::size_t combine_vectors(AnyInt8 /*family*/, std::size_t count,
                                         const schema::Requantise& rule, std::int32_t multiplier,
                                         std::int8_t* output, SumsAt sums_at) {
  const cortex_m::LaneRequantiser requantise((Requantiser(rule)));
  const auto read = [](const std::int8_t* first, std::size_t index, std::size_t step) INGOT_LAMBDA {
    return step == 0 ? vreinterpretq_u32_s32(vdupq_n_s32(*first)) : widen(first + index);
  };
  const std::int32_t boost = rule.boost();
  const int32x4_t multipliers = vdupq_n_s32(multiplier);
  const std::size_t whole = count / 4 * 4;
  for (std::size_t index = 0; index < whole; index += 4) {
    const int32x4_t sums = vreinterpretq_s32_u32(sums_at(read, index));
    vstrbq_s32(output + index, requantise(vshlq_r_s32(sums, boost), multipliers));
  }
  return whole;
}

INGOT_INLINE std::size_t add_weighted_vectors(AnyInt8 /*family*/, const std::int8_t* from,
                                              std::size_t count, Sum weight, Sum correction,
                                              Sum* sums) {
  const std::size_t whole = count / 4 * 4;
  for (std::size_t index = 0; index < whole; index += 4) {
    const uint32x4_t before = vsubq_n_u32(vldrwq_u32(sums + index), correction);
    vstrwq_u32(sums + index, vmlaq_n_u32(before, widen(from + index), weight));
  }
  return whole;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
