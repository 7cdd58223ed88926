#pragma once

// Looks bytes up in a table of 256, with AVX2's or AVX-512's shuffles.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/int8_lookup.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

#if defined(INGOT_AVX512)

/// Permutations take 16 bits, so each place holds two entries that are 128 apart.
class VectorTable {
 public:
  explicit VectorTable(const std::uint8_t* entries) {
    const auto part = [&](std::size_t index) {
      return _mm512_cvtepu8_epi16(load_vector<__m256i>(entries + 32 * index));
    };
    INGOT_UNROLL
    for (std::size_t index = 0; index < 4; ++index) {
      pairs_[index] = _mm512_or_si512(part(index), _mm512_slli_epi16(part(index + 4), 8));
    }
  }

  INGOT_INLINE ByteVector operator()(ByteVector bytes) const {
    constexpr __mmask64 odd_bytes = 0xAAAAAAAAAAAAAAAA;
    const auto places = as<__m512i>(bytes);
    const __m512i even = pair_at(places);
    const __m512i odd = pair_at(_mm512_srli_epi16(places, 8));
    return as<ByteVector>(
        _mm512_mask_blend_epi8(_mm512_movepi8_mask(places),
                               _mm512_mask_blend_epi8(odd_bytes, even, _mm512_slli_epi16(odd, 8)),
                               _mm512_mask_blend_epi8(odd_bytes, _mm512_srli_epi16(even, 8), odd)));
  }

 private:
  INGOT_INLINE __m512i pair_at(__m512i places) const {
    return _mm512_mask_blend_epi16(_mm512_test_epi16_mask(places, _mm512_set1_epi16(64)),
                                   _mm512_permutex2var_epi16(pairs_[0], places, pairs_[1]),
                                   _mm512_permutex2var_epi16(pairs_[2], places, pairs_[3]));
  }

  __m512i pairs_[4];
};

#elif defined(INGOT_AVX2)

/// A shuffle takes a place's four low bits and its top one; blends take the three between.
class VectorTable {
 public:
  explicit VectorTable(const std::uint8_t* entries) : entries_(entries) {}

  INGOT_INLINE ByteVector operator()(ByteVector bytes) const {
    return as<ByteVector>(among<3>(0, as<__m256i>(bytes), as<__m256i>(bytes ^ INT8_MIN)));
  }

 private:
  template <int bits>
  INGOT_INLINE __m256i among(std::size_t first, __m256i places, __m256i flipped) const {
    if constexpr (bits == 0) {
      return _mm256_or_si256(_mm256_shuffle_epi8(sixteen(first), places),
                             _mm256_shuffle_epi8(sixteen(first + 128), flipped));
    } else {
      return _mm256_blendv_epi8(among<bits - 1>(first, places, flipped),
                                among<bits - 1>(first + (8U << bits), places, flipped),
                                _mm256_slli_epi16(places, 4 - bits));
    }
  }

  INGOT_INLINE __m256i sixteen(std::size_t first) const {
    return _mm256_broadcastsi128_si256(load_vector<__m128i>(entries_ + first));
  }

  const std::uint8_t* entries_;
};

#endif

#if !defined(INGOT_SSE2)
inline std::size_t look_up_vectors(AnyInt8 /*family*/, const std::uint8_t* entries,
                                   const std::uint8_t* input, std::size_t count,
                                   std::uint8_t* output) {
  return look_up_with<VectorTable>(entries, input, count, output);
}
#endif

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
