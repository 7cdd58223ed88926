#pragma once

// What simd/frame_rows.hpp asks for, on x86. neon/frame_vectors.hpp says what each does.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/x86/intrinsics.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct FrameVectors {
  using Bytes = std::uint8_t __attribute__((vector_size(16)));
#if defined(INGOT_SSE2)
  using Weight = __m128i;
  struct Sums {
    __m128i low;
    __m128i high;
  };
#else
  using Weight = __m256i;
  using Sums = __m256i;
#endif

  INGOT_INLINE static __m128i raw(Bytes bytes) {
    return reinterpret_cast<__m128i>(bytes);
  }
  INGOT_INLINE static Bytes bytes_of(__m128i vector) {
    return reinterpret_cast<Bytes>(vector);
  }

  INGOT_INLINE static Bytes load(const std::uint8_t* from) {
    return bytes_of(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
  }
  INGOT_INLINE static void store(Bytes bytes, std::uint8_t* to) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to), raw(bytes));
  }

  INGOT_INLINE static void load_pairs(const std::uint8_t* from, Bytes& even, Bytes& odd) {
    const __m128i first = raw(load(from));
    const __m128i second = raw(load(from + 16));
    const __m128i low = _mm_set1_epi16(0xFF);
    even = bytes_of(_mm_packus_epi16(_mm_and_si128(first, low), _mm_and_si128(second, low)));
    odd = bytes_of(_mm_packus_epi16(_mm_srli_epi16(first, 8), _mm_srli_epi16(second, 8)));
  }

  INGOT_INLINE static void interleave(Bytes even, Bytes odd, Bytes& low, Bytes& high) {
    low = bytes_of(_mm_unpacklo_epi8(raw(even), raw(odd)));
    high = bytes_of(_mm_unpackhi_epi8(raw(even), raw(odd)));
  }

  /// Pads each pixel to four bytes, and closes the gaps within each half of a vector. Every store
  /// but the last covers the rubbish of the one before it.
  INGOT_INLINE static void store_triples(const Bytes* three, std::uint8_t* to) {
    Bytes pairs[2];
    Bytes thirds[2];
    interleave(three[0], three[1], pairs[0], pairs[1]);
    interleave(three[2], Bytes{}, thirds[0], thirds[1]);
    const __m128i first = _mm_set1_epi64x(0xFFFFFF);
    INGOT_UNROLL
    for (std::size_t part = 0; part < 4; ++part, to += 12) {
      const __m128i four = part % 2 == 0
                               ? _mm_unpacklo_epi16(raw(pairs[part / 2]), raw(thirds[part / 2]))
                               : _mm_unpackhi_epi16(raw(pairs[part / 2]), raw(thirds[part / 2]));
      const __m128i closed = _mm_or_si128(_mm_and_si128(four, first),
                                          _mm_srli_epi64(_mm_andnot_si128(first, four), 8));
      std::uint64_t halves[2];
      std::memcpy(halves, &closed, sizeof halves);
      std::memcpy(to, &halves[0], 8);
      std::memcpy(to + 6, &halves[1], part == 3 ? 6 : 8);
    }
  }

  INGOT_INLINE static Bytes average(Bytes a, Bytes b) {
    return bytes_of(_mm_avg_epu8(raw(a), raw(b)));
  }

#if defined(INGOT_SSE2)
  INGOT_INLINE static Weight weight(const std::uint8_t* from) {
    return _mm_set1_epi16(*from);
  }
  INGOT_INLINE static Sums all(std::int16_t value) {
    return {_mm_set1_epi16(value), _mm_set1_epi16(value)};
  }
  INGOT_INLINE static Sums add(Sums a, Sums b) {
    return {_mm_add_epi16(a.low, b.low), _mm_add_epi16(a.high, b.high)};
  }
  INGOT_INLINE static Sums multiply_add(Sums sums, Bytes bytes, Weight by) {
    return add(sums, {_mm_mullo_epi16(_mm_unpacklo_epi8(raw(bytes), _mm_setzero_si128()), by),
                      _mm_mullo_epi16(_mm_unpackhi_epi8(raw(bytes), _mm_setzero_si128()), by)});
  }
  INGOT_INLINE static Sums term(Sums blends, Sums factor) {
    const Sums twice = add(blends, blends);
    return {_mm_mulhi_epi16(twice.low, factor.low), _mm_mulhi_epi16(twice.high, factor.low)};
  }
  template <int bits>
  INGOT_INLINE static Sums shift_down(Sums sums) {
    return {_mm_srai_epi16(sums.low, bits), _mm_srai_epi16(sums.high, bits)};
  }
  template <int bits>
  INGOT_INLINE static Bytes narrow(Sums sums) {
    const Sums shifted = shift_down<bits>(sums);
    return bytes_of(_mm_packus_epi16(shifted.low, shifted.high));
  }
#else
  INGOT_INLINE static Weight weight(const std::uint8_t* from) {
    return _mm256_set1_epi16(*from);
  }
  INGOT_INLINE static Sums all(std::int16_t value) {
    return _mm256_set1_epi16(value);
  }
  INGOT_INLINE static Sums add(Sums a, Sums b) {
    return _mm256_add_epi16(a, b);
  }
  INGOT_INLINE static Sums multiply_add(Sums sums, Bytes bytes, Weight by) {
    return add(sums, _mm256_mullo_epi16(_mm256_cvtepu8_epi16(raw(bytes)), by));
  }
  INGOT_INLINE static Sums term(Sums blends, Sums factor) {
    return _mm256_mulhi_epi16(add(blends, blends), factor);
  }
  template <int bits>
  INGOT_INLINE static Sums shift_down(Sums sums) {
    return _mm256_srai_epi16(sums, bits);
  }
  template <int bits>
  INGOT_INLINE static Bytes narrow(Sums sums) {
    const Sums shifted = shift_down<bits>(sums);
    return bytes_of(
        _mm_packus_epi16(_mm256_castsi256_si128(shifted), _mm256_extracti128_si256(shifted, 1)));
  }
#endif
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
