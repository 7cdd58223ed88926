#pragma once

// What simd/frame_rows.hpp asks for, on NEON.

#include <arm_neon.h>

#include <cstdint>

#include "ingot/detail/kernels/isa.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct FrameVectors {
  using Bytes = uint8x16_t;
  using Weight = uint8x16_t;
  /// Sixteen of 16 bits.
  struct Sums {
    int16x8_t low;
    int16x8_t high;
  };

  INGOT_INLINE static Bytes load(const std::uint8_t* from) { return vld1q_u8(from); }
  INGOT_INLINE static void store(Bytes bytes, std::uint8_t* to) { vst1q_u8(to, bytes); }

  /// The even and the odd ones of 32 bytes.
  INGOT_INLINE static void load_pairs(const std::uint8_t* from, Bytes& even, Bytes& odd) {
    const uint8x16x2_t pairs = vld2q_u8(from);
    even = pairs.val[0];
    odd = pairs.val[1];
  }

  INGOT_INLINE static void store_triples(const Bytes* three, std::uint8_t* to) {
    vst3q_u8(to, (uint8x16x3_t{{three[0], three[1], three[2]}}));
  }

  INGOT_INLINE static void interleave(Bytes even, Bytes odd, Bytes& low, Bytes& high) {
    const uint8x16x2_t pairs = vzipq_u8(even, odd);
    low = pairs.val[0];
    high = pairs.val[1];
  }

  /// Ties go upward.
  INGOT_INLINE static Bytes average(Bytes a, Bytes b) { return vrhaddq_u8(a, b); }

  INGOT_INLINE static Weight weight(const std::uint8_t* from) { return vld1q_dup_u8(from); }
  INGOT_INLINE static Sums all(std::int16_t value) {
    return {vdupq_n_s16(value), vdupq_n_s16(value)};
  }
  INGOT_INLINE static Sums add(Sums a, Sums b) {
    return {vaddq_s16(a.low, b.low), vaddq_s16(a.high, b.high)};
  }

  INGOT_INLINE static Sums multiply_add(Sums sums, Bytes bytes, Weight by) {
    const uint16x8_t low =
        vmlal_u8(vreinterpretq_u16_s16(sums.low), vget_low_u8(bytes), vget_low_u8(by));
#if defined(INGOT_AARCH64)
    const uint16x8_t high = vmlal_high_u8(vreinterpretq_u16_s16(sums.high), bytes, by);
#else
    const uint16x8_t high =
        vmlal_u8(vreinterpretq_u16_s16(sums.high), vget_high_u8(bytes), vget_low_u8(by));
#endif
    return {vreinterpretq_s16_u16(low), vreinterpretq_s16_u16(high)};
  }

  /// `colour_term`, with a factor from `all`.
  INGOT_INLINE static Sums term(Sums blends, Sums factor) {
    return {vqdmulhq_s16(blends.low, factor.low), vqdmulhq_s16(blends.high, factor.low)};
  }

  template <int bits>
  INGOT_INLINE static Sums shift_down(Sums sums) {
    return {vshrq_n_s16(sums.low, bits), vshrq_n_s16(sums.high, bits)};
  }

  /// Shifts down, and saturates.
  template <int bits>
  INGOT_INLINE static Bytes narrow(Sums sums) {
    return vcombine_u8(vqshrun_n_s16(sums.low, bits), vqshrun_n_s16(sums.high, bits));
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
