#pragma once

// What simd/int16_depthwise.hpp asks for, on Helium: eight channels, whose totals are the even
// ones' and then the odd ones', as widening multiplies leave them and narrowing takes them.

#include <arm_mve.h>

#include <cstddef>
#include <cstdint>

#include "ingot/detail/format/requantise.hpp"
#include "ingot/detail/kernels/isa.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct FilterLanes {
  static constexpr std::uint32_t width = 8;
  static constexpr bool loads_ahead = false;

  using Values = int16x8_t;
  struct Totals {
    int32x4_t even;
    int32x4_t odd;
  };

  template <std::size_t count>
  static INGOT_INLINE Values load(const std::int16_t* from) {
    return vldrhq_s16(from);
  }
  template <std::size_t count>
  static INGOT_INLINE Values load(const std::int8_t* from) {
    return vldrbq_s16(from);
  }
  template <std::size_t count>
  static INGOT_INLINE void store(std::int16_t* to, Values values) {
    vstrhq_s16(to, values);
  }
  template <std::size_t count>
  static INGOT_INLINE void store(std::int8_t* to, Values values) {
    vstrbq_s16(to, values);
  }

  static INGOT_INLINE Totals load_totals(const std::int32_t* from) {
    const int32x4x2_t both = vld2q_s32(from);
    return {both.val[0], both.val[1]};
  }

  static INGOT_INLINE Values load_taps(const std::int8_t* from) { return vldrbq_s16(from); }
  static INGOT_INLINE void add_taps(Totals& sums, const Values (&inputs)[1], Values taps) {
    sums.even = vaddq_s32(sums.even, vmullbq_int_s16(inputs[0], taps));
    sums.odd = vaddq_s32(sums.odd, vmulltq_int_s16(inputs[0], taps));
  }

  /// It keeps its constants in general registers, since the vector ones are few.
  class Rounding {
   public:
    INGOT_INLINE explicit Rounding(const schema::Requantise16& rule) : rule_(rule) {}

    template <std::size_t pixels>
    INGOT_INLINE void operator()(Totals (&sums)[pixels], const Totals& multipliers,
                                 Values (&results)[pixels]) const {
      const auto scaled = [&](int32x4_t totals, int32x4_t factors) INGOT_LAMBDA {
        const int32x4_t high = vmulhq_s32(vshlq_r_s32(totals, rule_.boost), factors);
        return vaddq_n_s32(vrshlq_n_s32(high, -rule_.shift), rule_.zero_point);
      };
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        const int32x4_t even = scaled(sums[pixel].even, multipliers.even);
        results[pixel] = vqmovntq_s32(vqmovnbq_s32(vreinterpretq_s16_s32(even), even),
                                      scaled(sums[pixel].odd, multipliers.odd));
      }
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        results[pixel] =
            vminq_s16(vmaxq_s16(results[pixel], vdupq_n_s16(static_cast<std::int16_t>(rule_.min))),
                      vdupq_n_s16(static_cast<std::int16_t>(rule_.max)));
      }
    }

   private:
    Requantiser16 rule_;
  };
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
