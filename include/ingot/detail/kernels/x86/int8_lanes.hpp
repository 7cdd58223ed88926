#pragma once

// What simd/int8_lanes.hpp asks for, on x86.

#include "ingot/detail/kernels/isa.hpp"

#if defined(INGOT_AVX512)
#include "ingot/detail/kernels/x86/int8_avx512.hpp"
#else
#include "ingot/detail/kernels/x86/int8_avx2_sse2.hpp"
#endif

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

class Rounder {
 public:
  explicit Rounder(const schema::Requantise& rule)
      : offset_(repeated(Requantiser(rule).offset)), shift_(repeated(rule.shift())) {}

  INGOT_INLINE Words scale(Words sums, Words multipliers) const {
    return shift_right(multiply_high(sums, multipliers) + offset_, shift_);
  }
  static INGOT_INLINE ByteVector narrow(const Words (&scaled)[4]) { return saturate(scaled); }

 private:
  Words offset_;
  Words shift_;
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
