#pragma once

// The lanes in which Helium computes the Int16 steps, as portable/one_lane.hpp describes them, and
// the loops that cortex_m/stretches.hpp asks for. Loads widen, and stores narrow.

#include <arm_mve.h>

#include <cstddef>
#include <cstdint>

#include "ingot/detail/format/requantise.hpp"
#include "ingot/detail/kernels/cortex_m/stretches.hpp"
#include "ingot/detail/kernels/this_build.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

struct HeliumLanes {
  using Words = uint32x4_t;
  static constexpr std::size_t count = 4;
  static constexpr std::size_t group = 2;

  static INGOT_INLINE int32x4_t with_sign(Words words) { return vreinterpretq_s32_u32(words); }
  static INGOT_INLINE Words bits_of(int32x4_t words) { return vreinterpretq_u32_s32(words); }

  static INGOT_INLINE Words repeat(std::int32_t value) { return bits_of(vdupq_n_s32(value)); }
  static INGOT_INLINE Words load(const std::int8_t* from) { return bits_of(vldrbq_s32(from)); }
  static INGOT_INLINE Words load(const std::int16_t* from) { return bits_of(vldrhq_s32(from)); }
  static INGOT_INLINE Words load(const std::int32_t* from) { return bits_of(vldrwq_s32(from)); }
  static INGOT_INLINE void store(Sum* to, Words words) { vstrwq_u32(to, words); }

  static INGOT_INLINE Words upper_product(Words a, Words b) {
    return bits_of(vmulhq_s32(with_sign(a), with_sign(b)));
  }
  static INGOT_INLINE Words larger(Words a, Words b) {
    return bits_of(vmaxq_s32(with_sign(a), with_sign(b)));
  }
  /// The shift to the left saturates at both ends.
  static INGOT_INLINE Words clamp_to_15_bits(Words words) {
    return vshrq_n_u32(vqshluq_n_s32(with_sign(words), 17), 17);
  }
  static INGOT_INLINE Words if_negative(Words test, Words then, Words otherwise) {
    return vpselq_u32(then, otherwise, vcmpltq_n_s32(with_sign(test), 0));
  }

  class Writer {
   public:
    INGOT_INLINE Writer(const schema::Requantise16& rule, std::int32_t multiplier)
        : Writer(Requantiser16(rule), multiplier) {}
    INGOT_INLINE Writer(const Requantiser16& rule, std::int32_t multiplier)
        : multipliers_(vdupq_n_s32(multiplier)),
          min_(vdupq_n_s32(rule.min)),
          max_(vdupq_n_s32(rule.max)),
          boost_(rule.boost),
          left_shift_(-rule.shift),
          zero_point_(rule.zero_point) {}

    INGOT_INLINE int32x4_t requantise(Words sums) const {
      const int32x4_t scaled = vmulhq_s32(vshlq_r_s32(with_sign(sums), boost_), multipliers_);
      const int32x4_t rounded = vaddq_n_s32(vrshlq_n_s32(scaled, left_shift_), zero_point_);
      return vminq_s32(vmaxq_s32(rounded, min_), max_);
    }

    template <class Integer, std::size_t size>
    INGOT_INLINE void operator()(Integer* to, Words (&sums)[size]) const {
      INGOT_UNROLL
      for (std::size_t vector = 0; vector < size; ++vector) {
        if constexpr (sizeof(Integer) == 1) {
          vstrbq_s32(to + vector * count, requantise(sums[vector]));
        } else {
          vstrhq_s32(to + vector * count, requantise(sums[vector]));
        }
      }
    }

   private:
    int32x4_t multipliers_;
    int32x4_t min_;
    int32x4_t max_;
    std::int32_t boost_;
    std::int32_t left_shift_;
    std::int32_t zero_point_;
  };
};

/// A predicate keeps the last vector within the stretch.
struct HeliumStretches {
  static INGOT_INLINE uint32x4_t load(const std::int8_t* from, mve_pred16_t used) {
    return HeliumLanes::bits_of(vldrbq_z_s32(from, used));
  }
  static INGOT_INLINE uint32x4_t load(const std::int16_t* from, mve_pred16_t used) {
    return HeliumLanes::bits_of(vldrhq_z_s32(from, used));
  }

  template <Second second, class Input, class Output, class SumOf>
  static void map(const Stretch& stretch) {
    const SumOf sum_of = *static_cast<const SumOf*>(stretch.sum_of);
    const HeliumLanes::Writer writer(stretch.rule, stretch.multiplier);
    const auto* a = static_cast<const Input*>(stretch.a);
    const auto* b = static_cast<const Input*>(stretch.b);
    const auto* slopes = static_cast<const Sum*>(stretch.b);
    const std::size_t slopes_step = stretch.b_step == 0 ? 0 : 4;
    auto* output = static_cast<Output*>(stretch.output);
    Sum one_slope[4];
    if (second == Second::slopes && slopes_step == 0) {
      vstrwq_u32(one_slope, vdupq_n_u32(*slopes));
      slopes = one_slope;
    }
    for (auto left = static_cast<std::int32_t>(stretch.count); left > 0; left -= 4) {
      const mve_pred16_t used = vctp32q(left);
      uint32x4_t other{};
      if constexpr (second == Second::integers) {
        other = load(b, used);
        b += 4;
      } else if constexpr (second == Second::slopes) {
        other = vldrwq_z_u32(slopes, used);
        slopes += slopes_step;
      }
      const int32x4_t values = writer.requantise(sum_of(HeliumLanes(), load(a, used), other));
      if constexpr (sizeof(Output) == 1) {
        vstrbq_p_s32(output, values, used);
      } else {
        vstrhq_p_s32(output, values, used);
      }
      a += 4;
      output += 4;
    }
  }

  static INGOT_INLINE void narrow_range(const Stretch& /*stretch*/, Type /*type*/) {}

  static INGOT_INLINE void widen(const std::int8_t* bytes, std::size_t count, std::int16_t* to) {
    for (auto left = static_cast<std::int32_t>(count); left > 0; left -= 8, bytes += 8, to += 8) {
      const mve_pred16_t used = vctp16q(left);
      vstrhq_p_s16(to, vldrbq_z_s16(bytes, used), used);
    }
  }
};

}  // namespace cortex_m

cortex_m::HeliumLanes integer_lanes(AnyInt8 family);

template <Second second, class SumOf>
INGOT_INLINE void map_runs(AnyInt8 /*family*/, const Runs& runs, const schema::Requantise16& rule,
                           std::int32_t multiplier, const SumOf sum_of) {
  cortex_m::map_in_stretches<cortex_m::HeliumStretches, second>(runs, rule, multiplier, sum_of);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
