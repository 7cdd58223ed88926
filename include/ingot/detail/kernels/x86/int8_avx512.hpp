#pragma once

// With VNNI, a tile is 4 pixels x 64 filters in 16 registers, and inputs are staged as unsigned
// bytes. Without it they are staged as 16 bits, and each filter has two partial sums.

#include "ingot/detail/kernels/simd/int8_words.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

using Chunk = ByteVector;

#if defined(__AVX512VNNI__)

using Factors = Words;

struct Partial {
  Words sums;
};

INGOT_INLINE void store_staged(Staged* to, Chunk bytes) {
  store_vector(to, bytes);
}
INGOT_INLINE Factors load_weights(const std::int8_t* from) {
  return load_vector<Words>(from);
}
INGOT_INLINE Factors load_inputs(const Staged* from) {
  return load_vector<Words>(from);
}
INGOT_INLINE Factors repeat_inputs(const Staged* from) {
  return as<Words>(_mm512_set1_epi32(load_vector<std::int32_t>(from)));
}
INGOT_INLINE Partial start(Words bias) {
  return {bias};
}
INGOT_INLINE void multiply_add(Partial& partial, Factors inputs, Factors weights) {
  // From the intrinsic, GCC 12 copies every accumulator twice in each turn of a loop.
  Words sums = partial.sums;
  __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(inputs), "v"(weights));
  partial.sums = sums;
}
INGOT_INLINE Words finish(const Partial& partial, Words /*bias*/) {
  Words sums = partial.sums;
  __asm__("" : "+v"(sums));
  return sums;
}

#else

struct Factors {
  __m512i low;
  __m512i high;
};

struct Partial {
  Words low;
  Words high;
};

INGOT_INLINE void store_staged(Staged* to, Chunk bytes) {
  store_vector(to, _mm512_cvtepu8_epi16(_mm512_castsi512_si256(as<__m512i>(bytes))));
  store_vector(to + 32, _mm512_cvtepu8_epi16(_mm512_extracti64x4_epi64(as<__m512i>(bytes), 1)));
}
INGOT_INLINE Factors load_weights(const std::int8_t* from) {
  return {_mm512_cvtepi8_epi16(load_vector<__m256i>(from)),
          _mm512_cvtepi8_epi16(load_vector<__m256i>(from + 32))};
}
INGOT_INLINE Factors load_inputs(const Staged* from) {
  return {load_vector<__m512i>(from), load_vector<__m512i>(from + 32)};
}
INGOT_INLINE Factors repeat_inputs(const Staged* from) {
  const __m512i four = _mm512_set1_epi64(load_vector<std::int64_t>(from));
  return {four, four};
}
INGOT_INLINE Partial start(Words /*bias*/) {
  return {Words{}, Words{}};
}
INGOT_INLINE void multiply_add(Partial& partial, const Factors& inputs, const Factors& weights) {
  partial.low += as<Words>(_mm512_madd_epi16(inputs.low, weights.low));
  partial.high += as<Words>(_mm512_madd_epi16(inputs.high, weights.high));
}
INGOT_INLINE Words finish(const Partial& partial, Words bias) {
  const Words even{0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
  const auto pick = [&](Words places) INGOT_LAMBDA {
    return as<Words>(_mm512_permutex2var_epi32(as<__m512i>(partial.low), as<__m512i>(places),
                                               as<__m512i>(partial.high)));
  };
  return bias + pick(even) + pick(even + 1);
}

#endif

/// Swaps the roles of a word's 128-bit lane and its place there, which packing and unpacking keep
/// to.
INGOT_INLINE __m512i transposed(__m512i words) {
  const Words places{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
  return _mm512_permutexvar_epi32(as<__m512i>(places), words);
}

INGOT_INLINE Chunk load_chunk(const std::int8_t* from, std::size_t count) {
  return as<Chunk>(_mm512_maskz_loadu_epi8((std::uint64_t{1} << count) - 1, from));
}

INGOT_INLINE void store_staged(Staged* to, Chunk a, Chunk b, Chunk c, Chunk d) {
  const __m512i rows[] = {transposed(as<__m512i>(a)), transposed(as<__m512i>(b)),
                          transposed(as<__m512i>(c)), transposed(as<__m512i>(d))};
  const auto store_half = [](Staged* half, __m512i upper, __m512i lower) INGOT_LAMBDA {
    store_staged(half, as<Chunk>(_mm512_unpacklo_epi16(upper, lower)));
    store_staged(half + 64, as<Chunk>(_mm512_unpackhi_epi16(upper, lower)));
  };
  store_half(to, _mm512_unpacklo_epi8(rows[0], rows[1]), _mm512_unpacklo_epi8(rows[2], rows[3]));
  store_half(to + 128, _mm512_unpackhi_epi8(rows[0], rows[1]),
             _mm512_unpackhi_epi8(rows[2], rows[3]));
}

INGOT_INLINE Words widen(const std::int8_t* from) {
  return as<Words>(_mm512_cvtepi8_epi32(load_vector<__m128i>(from)));
}

INGOT_INLINE Words multiply_high(Words sums, Words multipliers) {
  const auto odd = [](Words words)
                       INGOT_LAMBDA { return as<__m512i>(_mm512_movehdup_ps(as<__m512>(words))); };
  return as<Words>(_mm512_mask_shuffle_epi32(
      _mm512_mul_epi32(odd(sums), odd(multipliers)), 0x5555,
      _mm512_mul_epi32(as<__m512i>(sums), as<__m512i>(multipliers)), _MM_PERM_CDAB));
}

INGOT_INLINE Words shift_right(Words words, Words counts) {
  return as<Words>(_mm512_srav_epi32(as<__m512i>(words), as<__m512i>(counts)));
}

INGOT_INLINE ByteVector saturate(const Words (&words)[4]) {
  return as<ByteVector>(transposed(
      _mm512_packs_epi16(_mm512_packs_epi32(as<__m512i>(words[0]), as<__m512i>(words[1])),
                         _mm512_packs_epi32(as<__m512i>(words[2]), as<__m512i>(words[3])))));
}

INGOT_INLINE void store_triples(std::int8_t* to, Words words) {
  const __m128i in_lane = _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
  const __m512i triples = _mm512_shuffle_epi8(as<__m512i>(words), _mm512_broadcast_i32x4(in_lane));
  _mm512_mask_storeu_epi32(to, 0x0FFF, _mm512_maskz_compress_epi32(0x7777, triples));
}

INGOT_INLINE void store_some(std::int8_t* to, const void* quarter, std::size_t count) {
  _mm_mask_storeu_epi8(to, static_cast<__mmask16>((1U << count) - 1),
                       load_vector<__m128i>(quarter));
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
