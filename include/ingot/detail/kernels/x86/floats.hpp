#pragma once

// `Floats` for SSE2, AVX2 and AVX-512.

#include <cstdint>

#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/simd/quads.hpp"
#include "ingot/detail/kernels/simd/xsimd.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

#define INGOT_WIDE_MATH 1

#if defined(INGOT_AVX512)

using Floats = xsimd::batch<float, xsimd::avx512dq>;

INGOT_INLINE Floats load(const float* from, std::uint32_t count) {
  return _mm512_maskz_loadu_ps(static_cast<__mmask16>((1U << count) - 1), from);
}
INGOT_INLINE void store(float* to, Floats values, std::uint32_t count) {
  _mm512_mask_storeu_ps(to, static_cast<__mmask16>((1U << count) - 1), values);
}

#elif defined(INGOT_AVX2)

using Floats = xsimd::batch<float, xsimd::fma3<xsimd::avx2> >;

INGOT_INLINE Floats load(const float* from, std::uint32_t count) {
  const __m256i order = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
  const __m256i limit = _mm256_set1_epi32(static_cast<int>(count));
  return _mm256_maskload_ps(from, _mm256_cmpgt_epi32(limit, order));
}

/// AVX2's masked store is microcoded on AMD's cores.
INGOT_INLINE void store(float* to, Floats values, std::uint32_t count) {
  if (count == Floats::size) {
    values.store_unaligned(to);
    return;
  }
  __m128 rest = _mm256_castps256_ps128(values);
  if ((count & 4U) != 0) {
    _mm_storeu_ps(to, rest);
    rest = _mm256_extractf128_ps(values, 1);
    to += 4;
  }
  store_few(to, rest, count);
}

#else

using Floats = xsimd::batch<float, xsimd::sse2>;

INGOT_INLINE Floats load(const float* from, std::uint32_t count) {
  if (count == Floats::size) {
    return Floats::load_unaligned(from);
  }
  return load_few<__m128>(from, count);
}
INGOT_INLINE void store(float* to, Floats values, std::uint32_t count) {
  count == Floats::size ? values.store_unaligned(to) : store_few(to, values.data, count);
}

#endif

using FloatRegister = Floats::register_type;
using FloatMask = Floats::batch_bool_type;

INGOT_INLINE Floats multiply_add(Floats a, Floats b, Floats c) {
#if defined(INGOT_AVX512)
  return _mm512_fmadd_ps(a, b, c);
#else
  return xsimd::fma(a, b, c);
#endif
}

#if defined(INGOT_AVX512)
#define INGOT_VECTOR "v"
#define INGOT_MASK "k"
#else
#define INGOT_VECTOR "x"
#define INGOT_MASK "x"
#endif

// result = instruction(a, b), where `kind` is the constraint of the result's register.
#if defined(__AVX__)
#define INGOT_APPLY(instruction, kind, result, a, b) \
  __asm__("v" instruction " {%2, %1, %0|%0, %1, %2}" \
          : "=" kind(result)                         \
          : INGOT_VECTOR((a).data), INGOT_VECTOR((b).data))
#else
#define INGOT_APPLY(instruction, kind, result, a, b) \
  __asm__(instruction " {%2, %0|%0, %2}" : "=x"(result) : "0"((a).data), "x"((b).data))
#endif

INGOT_INLINE Floats opaque(Floats x) {
  FloatRegister raw = x;
  __asm__("" : "+" INGOT_VECTOR(raw));
  return raw;
}

INGOT_INLINE FloatMask is_equal(Floats a, Floats b) {
  FloatMask::register_type mask;
  INGOT_APPLY("cmpeqps", INGOT_MASK, mask, a, b);
  return mask;
}

INGOT_INLINE FloatMask is_smaller(Floats a, Floats b) {
  FloatMask::register_type mask;
  INGOT_APPLY("cmpltps", INGOT_MASK, mask, a, b);
  return mask;
}

/// Given a NaN, these instructions return their second operand.
INGOT_INLINE Floats clamp(Floats x, float low, float high) {
  const Floats floor(low);
  const Floats ceiling(high);
  FloatRegister raw;
  INGOT_APPLY("maxps", INGOT_VECTOR, raw, floor, x);
  x = raw;
  INGOT_APPLY("minps", INGOT_VECTOR, raw, ceiling, x);
  return raw;
}

INGOT_INLINE Floats divide(Floats a, Floats b) {
  FloatRegister raw;
  INGOT_APPLY("divps", INGOT_VECTOR, raw, a, b);
  return raw;
}

INGOT_INLINE Floats square_root(Floats x) {
  FloatRegister raw = x;
#if defined(__AVX__)
  __asm__("vsqrtps %0, %0" : "+" INGOT_VECTOR(raw));
#else
  __asm__("sqrtps %0, %0" : "+x"(raw));
#endif
  return raw;
}

#undef INGOT_VECTOR
#undef INGOT_MASK
#undef INGOT_APPLY

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
