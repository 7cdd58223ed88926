#pragma once

// AVX2 and SSE2. Their byte multiply-add saturates, so inputs are staged as 16 bits and weights are
// widened as they are read. A tile is 6 pixels x one vector of filters, each with two partial sums.

#include "ingot/detail/kernels/simd/int8_tails.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct Factors {
  Words low;
  Words high;
};
using Partial = Factors;

#if defined(INGOT_AVX2)

INGOT_INLINE void store_staged(Staged* to, Chunk bytes) {
  store_vector(to, _mm256_cvtepu8_epi16(as<__m128i>(bytes)));
}
INGOT_INLINE Factors load_weights(const std::int8_t* from) {
  return {as<Words>(_mm256_cvtepi8_epi16(load_vector<__m128i>(from))),
          as<Words>(_mm256_cvtepi8_epi16(load_vector<__m128i>(from + 16)))};
}
INGOT_INLINE Words repeat_four(const Staged* from) {
  return as<Words>(_mm256_set1_epi64x(load_vector<std::int64_t>(from)));
}
INGOT_INLINE Words multiply_pairs(Words a, Words b) {
  return as<Words>(_mm256_madd_epi16(as<__m256i>(a), as<__m256i>(b)));
}
INGOT_INLINE Words finish(const Partial& partial, Words bias) {
  const auto low = as<__m256>(partial.low);
  const auto high = as<__m256>(partial.high);
  const auto sums = as<__m256i>(as<Words>(_mm256_shuffle_ps(low, high, 0x88)) +
                                as<Words>(_mm256_shuffle_ps(low, high, 0xDD)));
  return bias + as<Words>(_mm256_permute4x64_epi64(sums, 0xD8));
}
INGOT_INLINE Words widen(const std::int8_t* from) {
  return as<Words>(_mm256_cvtepi8_epi32(_mm_loadu_si64(from)));
}
INGOT_INLINE Words multiply_high(Words sums, Words multipliers) {
  const auto odd = [](auto words)
                       INGOT_LAMBDA { return as<__m256i>(_mm256_movehdup_ps(as<__m256>(words))); };
  return as<Words>(
      _mm256_blend_epi32(odd(_mm256_mul_epi32(as<__m256i>(sums), as<__m256i>(multipliers))),
                         _mm256_mul_epi32(odd(sums), odd(multipliers)), 0xAA));
}
INGOT_INLINE Words shift_right(Words words, Words counts) {
  return as<Words>(_mm256_srav_epi32(as<__m256i>(words), as<__m256i>(counts)));
}
INGOT_INLINE ByteVector saturate(const Words (&words)[4]) {
  const __m256i bytes =
      _mm256_packs_epi16(_mm256_packs_epi32(as<__m256i>(words[0]), as<__m256i>(words[1])),
                         _mm256_packs_epi32(as<__m256i>(words[2]), as<__m256i>(words[3])));
  return as<ByteVector>(
      _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

#else

INGOT_INLINE void store_staged(Staged* to, Chunk bytes) {
  store_vector(to, _mm_unpacklo_epi8(as<__m128i>(bytes), _mm_setzero_si128()));
  store_vector(to + 8, _mm_unpackhi_epi8(as<__m128i>(bytes), _mm_setzero_si128()));
}
INGOT_INLINE Factors load_weights(const std::int8_t* from) {
  const auto bytes = load_vector<__m128i>(from);
  return {as<Words>(_mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8)),
          as<Words>(_mm_srai_epi16(_mm_unpackhi_epi8(bytes, bytes), 8))};
}
INGOT_INLINE Words repeat_four(const Staged* from) {
  return as<Words>(_mm_set1_epi64x(load_vector<std::int64_t>(from)));
}
INGOT_INLINE Words multiply_pairs(Words a, Words b) {
  return as<Words>(_mm_madd_epi16(as<__m128i>(a), as<__m128i>(b)));
}
INGOT_INLINE Words finish(const Partial& partial, Words bias) {
  const auto low = as<__m128>(partial.low);
  const auto high = as<__m128>(partial.high);
  return bias + as<Words>(_mm_shuffle_ps(low, high, 0x88)) +
         as<Words>(_mm_shuffle_ps(low, high, 0xDD));
}
INGOT_INLINE Words widen(const std::int8_t* from) {
  const __m128i bytes = _mm_cvtsi32_si128(load_vector<std::int32_t>(from));
  const __m128i pairs = _mm_unpacklo_epi8(bytes, bytes);
  return as<Words>(_mm_srai_epi32(_mm_unpacklo_epi16(pairs, pairs), 24));
}
/// The product is unsigned, in which a negative sum counts as 2^32 more than it is.
INGOT_INLINE Words multiply_high(Words sums, Words multipliers) {
  const auto odd = [](Words words) INGOT_LAMBDA { return _mm_srli_epi64(as<__m128i>(words), 32); };
  const __m128 highs =
      _mm_shuffle_ps(as<__m128>(_mm_mul_epu32(as<__m128i>(sums), as<__m128i>(multipliers))),
                     as<__m128>(_mm_mul_epu32(odd(sums), odd(multipliers))), 0xDD);
  return as<Words>(_mm_shuffle_epi32(as<__m128i>(highs), 0xD8)) -
         (as<Words>(as<SignedWords>(sums) >> 31) & multipliers);
}
INGOT_INLINE Words shift_right(Words words, Words counts) {
  return as<Words>(as<SignedWords>(words) >> counts[0]);
}
INGOT_INLINE ByteVector saturate(const Words (&words)[4]) {
  return as<ByteVector>(
      _mm_packs_epi16(_mm_packs_epi32(as<__m128i>(words[0]), as<__m128i>(words[1])),
                      _mm_packs_epi32(as<__m128i>(words[2]), as<__m128i>(words[3]))));
}

#endif

INGOT_INLINE void store_staged(Staged* to, Chunk a, Chunk b, Chunk c, Chunk d) {
  const __m128i rows[] = {as<__m128i>(a), as<__m128i>(b), as<__m128i>(c), as<__m128i>(d)};
  const auto store_half = [](Staged* half, __m128i upper, __m128i lower) INGOT_LAMBDA {
    store_staged(half, as<Chunk>(_mm_unpacklo_epi16(upper, lower)));
    store_staged(half + 16, as<Chunk>(_mm_unpackhi_epi16(upper, lower)));
  };
  store_half(to, _mm_unpacklo_epi8(rows[0], rows[1]), _mm_unpacklo_epi8(rows[2], rows[3]));
  store_half(to + 32, _mm_unpackhi_epi8(rows[0], rows[1]), _mm_unpackhi_epi8(rows[2], rows[3]));
}
INGOT_INLINE Factors load_inputs(const Staged* from) {
  return {load_vector<Words>(from), load_vector<Words>(from + 2 * std::size_t{lanes})};
}
INGOT_INLINE Factors repeat_inputs(const Staged* from) {
  return {repeat_four(from), repeat_four(from)};
}
INGOT_INLINE Partial start(Words /*bias*/) {
  return {Words{}, Words{}};
}
INGOT_INLINE void multiply_add(Partial& partial, const Factors& inputs, const Factors& weights) {
  partial.low += multiply_pairs(inputs.low, weights.low);
  partial.high += multiply_pairs(inputs.high, weights.high);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
