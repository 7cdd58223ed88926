#pragma once

// `Floats` for ARMv7 and AArch64.

#include <cmath>
#include <cstdint>

#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/simd/quads.hpp"
#include "ingot/detail/kernels/simd/xsimd.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

#if defined(INGOT_AARCH64)
// ARMv7 has no division, and takes subnormal numbers for zero.
#define INGOT_WIDE_MATH 1
using Floats = xsimd::batch<float, xsimd::neon64>;
#else
using Floats = xsimd::batch<float, xsimd::neon>;
#endif

using FloatRegister = Floats::register_type;
using FloatMask = Floats::batch_bool_type;

INGOT_INLINE Floats load(const float* from, std::uint32_t count) {
  if (count == Floats::size) {
    return Floats::load_unaligned(from);
  }
  return load_few<FloatRegister>(from, count);
}
INGOT_INLINE void store(float* to, Floats values, std::uint32_t count) {
  count == Floats::size ? values.store_unaligned(to) : store_few(to, values.data, count);
}

INGOT_INLINE Floats multiply_add(Floats a, Floats b, Floats c) {
  return xsimd::fma(a, b, c);
}

#define INGOT_MULTIPLIES_BY_LANE 1

/// a x b[lane] + c
template <int lane>
INGOT_INLINE Floats multiply_add_lane(Floats a, Floats b, Floats c) {
#if defined(INGOT_AARCH64)
  return vfmaq_laneq_f32(c, a, b, lane);
#else
  return vmlaq_lane_f32(c, a, lane < 2 ? vget_low_f32(b) : vget_high_f32(b), lane % 2);
#endif
}

// result = instruction(a, b)
#if defined(INGOT_AARCH64)
#define INGOT_APPLY(aarch64, armv7, result, a, b) \
  __asm__(aarch64 " %0.4s, %1.4s, %2.4s" : "=w"(result) : "w"((a).data), "w"((b).data))
#else
#define INGOT_APPLY(aarch64, armv7, result, a, b) \
  __asm__(armv7 " %q0, %q1, %q2" : "=w"(result) : "w"((a).data), "w"((b).data))
#endif

INGOT_INLINE Floats opaque(Floats x) {
  FloatRegister raw = x;
  __asm__("" : "+w"(raw));
  return raw;
}

INGOT_INLINE FloatMask is_equal(Floats a, Floats b) {
  FloatMask::register_type mask;
  INGOT_APPLY("fcmeq", "vceq.f32", mask, a, b);
  return mask;
}

INGOT_INLINE FloatMask is_smaller(Floats a, Floats b) {
  FloatMask::register_type mask;
  INGOT_APPLY("fcmgt", "vcgt.f32", mask, b, a);
  return mask;
}

INGOT_INLINE Floats clamp(Floats x, float low, float high) {
  const Floats floor(low);
  const Floats ceiling(high);
  FloatRegister raw;
  INGOT_APPLY("fmax", "vmax.f32", raw, floor, x);
  x = raw;
  INGOT_APPLY("fmin", "vmin.f32", raw, ceiling, x);
  return raw;
}

#if defined(INGOT_AARCH64)

INGOT_INLINE Floats divide(Floats a, Floats b) {
  FloatRegister raw;
  INGOT_APPLY("fdiv", , raw, a, b);
  return raw;
}

INGOT_INLINE Floats square_root(Floats x) {
  FloatRegister raw = x;
  __asm__("fsqrt %0.4s, %0.4s" : "+w"(raw));
  return raw;
}

#else

// ARMv7's NEON only estimates quotients and roots, so they are taken lane by lane.

INGOT_INLINE Floats divide(Floats a, Floats b) {
  const auto lane = [&](int index) INGOT_LAMBDA {
    float result = 0;
    __asm__("vdiv.f32 %0, %1, %2" : "=t"(result) : "t"(a.data[index]), "t"(b.data[index]));
    return result;
  };
  return FloatRegister{lane(0), lane(1), lane(2), lane(3)};
}

INGOT_INLINE Floats square_root(Floats x) {
  float values[Floats::size];
  x.store_unaligned(values);
  for (float& value : values) {
    value = std::sqrt(value);
  }
  return Floats::load_unaligned(values);
}

#endif

#undef INGOT_APPLY

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
