#pragma once

// What simd/int16_depthwise.hpp asks for, on NEON: eight channels, by widening multiplies.

#include <arm_neon.h>

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/int8_words.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct FilterLanes {
  static constexpr std::uint32_t width = 8;
  /// An in-order core would wait for each load.
  static constexpr bool loads_ahead = true;

  using Values = int16x8_t;
  struct Totals {
    int32x4_t low;
    int32x4_t high;
  };

  template <std::size_t count>
  static INGOT_INLINE Values load(const std::int16_t* from) {
    return vld1q_s16(from);
  }
  template <std::size_t count>
  static INGOT_INLINE Values load(const std::int8_t* from) {
    return vmovl_s8(vld1_s8(from));
  }
  template <std::size_t count>
  static INGOT_INLINE void store(std::int16_t* to, Values values) {
    vst1q_s16(to, values);
  }
  template <std::size_t count>
  static INGOT_INLINE void store(std::int8_t* to, Values values) {
    vst1_s8(to, vmovn_s16(values));
  }

  static INGOT_INLINE Totals load_totals(const std::int32_t* from) {
    return {vld1q_s32(from), vld1q_s32(from + 4)};
  }
  static INGOT_INLINE void store_totals(Sum* to, const Totals& totals) {
    vst1q_u32(to, vreinterpretq_u32_s32(totals.low));
    vst1q_u32(to + 4, vreinterpretq_u32_s32(totals.high));
  }
  static INGOT_INLINE Totals reordered(const Totals& totals) { return totals; }

  static INGOT_INLINE Values load_taps(const std::int8_t* from) { return load<width>(from); }
  static INGOT_INLINE void add_taps(Totals& sums, const Values (&inputs)[1], Values taps) {
#if defined(INGOT_AARCH64)
    // From the intrinsics, GCC 12 keeps the low half of each operand in a register of its own.
    __asm__("smlal %0.4s, %2.4h, %3.4h\nsmlal2 %1.4s, %2.8h, %3.8h"
            : "+&w"(sums.low), "+w"(sums.high)
            : "w"(inputs[0]), "w"(taps));
#else
    sums.low = vmlal_s16(sums.low, vget_low_s16(inputs[0]), vget_low_s16(taps));
    sums.high = vmlal_s16(sums.high, vget_high_s16(inputs[0]), vget_high_s16(taps));
#endif
  }

  /// The doubled product keeps one more bit, which a rounding shift takes off. Each operation goes
  /// through all the pixels, so that none waits for the one before it.
  class Rounding {
   public:
    INGOT_INLINE explicit Rounding(const schema::Requantise16& rule)
        : shift_(vdupq_n_s32(-1 - rule.shift())),
          min_(vdupq_n_s16(rule.min())),
          boost_(rule.boost()),
          zero_point_(rule.zero_point()),
          max_(rule.max()) {}

    template <std::size_t pixels>
    INGOT_INLINE void operator()(Totals (&sums)[pixels], const Totals& multipliers,
                                 Values (&results)[pixels]) const {
      const auto apply = [&](auto operation, int32x4_t low, int32x4_t high) INGOT_LAMBDA {
        INGOT_UNROLL
        for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
          sums[pixel] = {operation(sums[pixel].low, low), operation(sums[pixel].high, high)};
        }
      };
      if (__builtin_expect(boost_ != 0, 0)) {
        apply([](auto a, auto b) INGOT_LAMBDA { return vshlq_s32(a, b); }, vdupq_n_s32(boost_),
              vdupq_n_s32(boost_));
      }
      apply([](auto a, auto b) INGOT_LAMBDA { return vqdmulhq_s32(a, b); }, multipliers.low,
            multipliers.high);
      apply([](auto a, auto b) INGOT_LAMBDA { return vrshlq_s32(a, b); }, shift_, shift_);
      if (zero_point_ != 0) {
        apply([](auto a, auto b) INGOT_LAMBDA { return vaddq_s32(a, b); }, vdupq_n_s32(zero_point_),
              vdupq_n_s32(zero_point_));
      }
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        results[pixel] = vmaxq_s16(
            vcombine_s16(vqmovn_s32(sums[pixel].low), vqmovn_s32(sums[pixel].high)), min_);
      }
      if (max_ != INT16_MAX) {
        INGOT_UNROLL
        for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
          results[pixel] = vminq_s16(results[pixel], vdupq_n_s16(max_));
        }
      }
    }

   private:
    int32x4_t shift_;
    int16x8_t min_;
    std::int32_t boost_;
    std::int32_t zero_point_;
    std::int16_t max_;
  };
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
