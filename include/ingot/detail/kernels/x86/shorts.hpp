#pragma once

// What simd/int16_elementwise.hpp asks for, on x86.

#include <cstdint>

#include "ingot/detail/kernels/x86/int8_lanes.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct Shorts {
  using Vector = std::int16_t __attribute__((vector_size(4 * lanes)));

  static INGOT_INLINE Words widen(const std::int16_t* from) {
#if defined(INGOT_AVX512)
    return as<Words>(_mm512_cvtepi16_epi32(load_vector<__m256i>(from)));
#elif defined(INGOT_AVX2)
    return as<Words>(_mm256_cvtepi16_epi32(load_vector<__m128i>(from)));
#else
    const __m128i four = _mm_loadu_si64(from);
    return as<Words>(_mm_srai_epi32(_mm_unpacklo_epi16(four, four), 16));
#endif
  }

  static INGOT_INLINE Vector saturate(Words first, Words second) {
#if defined(INGOT_AVX512)
    return as<Vector>(
        _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7),
                                 _mm512_packs_epi32(as<__m512i>(first), as<__m512i>(second))));
#elif defined(INGOT_AVX2)
    return as<Vector>(_mm256_permute4x64_epi64(
        _mm256_packs_epi32(as<__m256i>(first), as<__m256i>(second)), 0xD8));
#else
    return as<Vector>(_mm_packs_epi32(as<__m128i>(first), as<__m128i>(second)));
#endif
  }

  static INGOT_INLINE Words upper_product(Words a, Words b) {
    return multiply_high(a, b);
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
