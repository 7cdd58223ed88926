#pragma once

// What simd/int16_depthwise.hpp asks for, on x86. PMADDWD multiplies two taps of a channel at once.
// On AVX2, totals are in the order that unpacking leaves and packing undoes: channels 0 to 3 and 8
// to 11 in the first vector.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/x86/int8_lanes.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct FilterLanes {
  static constexpr std::uint32_t width = lanes == 4 ? 8 : 16;
  static constexpr std::size_t parts = width / lanes;
  static constexpr bool loads_ahead = false;

  using Values = std::int16_t __attribute__((vector_size(2 * width)));
  /// A word for each channel, which is a sum or a pair of 16-bit factors.
  struct Totals {
    Words part[parts];
  };

#if defined(INGOT_SSE2)

  template <std::size_t count>
  static INGOT_INLINE Values load(const std::int16_t* from) {
    return load_vector<Values>(from);
  }
  template <std::size_t count>
  static INGOT_INLINE void store(std::int16_t* to, Values values) {
    store_vector(to, values);
  }
  template <std::size_t count>
  static INGOT_INLINE Values load(const std::int8_t* from) {
    const __m128i bytes = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(from));
    return as<Values>(_mm_unpacklo_epi8(bytes, bytes)) >> 8;
  }
  template <std::size_t count>
  static INGOT_INLINE void store(std::int8_t* to, Values values) {
    _mm_storel_epi64(reinterpret_cast<__m128i*>(to),
                     _mm_packs_epi16(as<__m128i>(values), as<__m128i>(values)));
  }
  static INGOT_INLINE Totals load_pairs(const std::int8_t* from) {
    const Factors weights = load_weights(from);
    return {{weights.low, weights.high}};
  }
  static INGOT_INLINE Totals load_taps(const std::int8_t* from) {
    return load_pairs(from);
  }
  static INGOT_INLINE Totals reordered(const Totals& totals) {
    return totals;
  }
  static INGOT_INLINE Totals paired(Values first, Values second) {
    return {{as<Words>(_mm_unpacklo_epi16(as<__m128i>(first), as<__m128i>(second))),
             as<Words>(_mm_unpackhi_epi16(as<__m128i>(first), as<__m128i>(second)))}};
  }
  static INGOT_INLINE Values saturated(const Totals& totals) {
    return as<Values>(_mm_packs_epi32(as<__m128i>(totals.part[0]), as<__m128i>(totals.part[1])));
  }

#else

  template <std::size_t count>
  static INGOT_INLINE Values load(const std::int16_t* from) {
    return count == width ? load_vector<Values>(from)
                          : as<Values>(_mm256_zextsi128_si256(load_vector<__m128i>(from)));
  }
  template <std::size_t count>
  static INGOT_INLINE void store(std::int16_t* to, Values values) {
    count == width ? store_vector(to, values)
                   : store_vector(to, _mm256_castsi256_si128(as<__m256i>(values)));
  }
  template <std::size_t count>
  static INGOT_INLINE Values load(const std::int8_t* from) {
    return as<Values>(
        _mm256_cvtepi8_epi16(count == width ? load_vector<__m128i>(from) : _mm_loadu_si64(from)));
  }
  template <std::size_t count>
  static INGOT_INLINE void store(std::int8_t* to, Values values) {
    const __m128i bytes = _mm_packs_epi16(_mm256_castsi256_si128(as<__m256i>(values)),
                                          _mm256_extracti128_si256(as<__m256i>(values), 1));
    count == width ? store_vector(to, bytes) : _mm_storeu_si64(to, bytes);
  }

#endif
#if defined(INGOT_AVX2)

  static INGOT_INLINE Totals load_pairs(const std::int8_t* from) {
    const Factors weights = load_weights(from);
    return {{weights.low, weights.high}};
  }
  static INGOT_INLINE Totals load_taps(const std::int8_t* from) {
    const auto bytes = load_vector<__m256i>(from);
    return {{as<Words>(as<Values>(_mm256_unpacklo_epi8(bytes, bytes)) >> 8),
             as<Words>(as<Values>(_mm256_unpackhi_epi8(bytes, bytes)) >> 8)}};
  }
  static INGOT_INLINE Totals reordered(const Totals& totals) {
    const auto first = as<__m256i>(totals.part[0]);
    const auto second = as<__m256i>(totals.part[1]);
    return {{as<Words>(_mm256_permute2x128_si256(first, second, 0x20)),
             as<Words>(_mm256_permute2x128_si256(first, second, 0x31))}};
  }
  static INGOT_INLINE Totals paired(Values first, Values second) {
    return {{as<Words>(_mm256_unpacklo_epi16(as<__m256i>(first), as<__m256i>(second))),
             as<Words>(_mm256_unpackhi_epi16(as<__m256i>(first), as<__m256i>(second)))}};
  }
  static INGOT_INLINE Values saturated(const Totals& totals) {
    return as<Values>(_mm256_packs_epi32(as<__m256i>(totals.part[0]), as<__m256i>(totals.part[1])));
  }

#elif defined(INGOT_AVX512)

  static INGOT_INLINE Totals load_pairs(const std::int8_t* from) {
    return {{as<Words>(_mm512_cvtepi8_epi16(load_vector<__m256i>(from)))}};
  }
  static INGOT_INLINE Totals load_taps(const std::int8_t* from) {
    return load_pairs(from);
  }
  static INGOT_INLINE Totals reordered(const Totals& totals) {
    return totals;
  }
  static INGOT_INLINE Totals paired(Values first, Values second) {
    const Words places = Words{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * 0x10001U;
    return {{as<Words>(_mm512_permutex2var_epi16(_mm512_castsi256_si512(as<__m256i>(first)),
                                                 as<__m512i>(places + 0x200000U),
                                                 _mm512_castsi256_si512(as<__m256i>(second))))}};
  }
  static INGOT_INLINE Values saturated(const Totals& totals) {
    return as<Values>(_mm512_cvtsepi32_epi16(as<__m512i>(totals.part[0])));
  }
  static INGOT_INLINE Words multiply_pairs(Words a, Words b) {
    return as<Words>(_mm512_madd_epi16(as<__m512i>(a), as<__m512i>(b)));
  }

#endif

  /// VNNI's one instruction has a long latency, so it suits only a tile of many sums.
  template <bool is_among_many = false>
  static INGOT_INLINE void add_pairs(Words& sums, Words inputs, Words weights) {
    Words total = sums;
#if defined(__AVX512VNNI__) && defined(INGOT_AVX512)
    if constexpr (is_among_many) {
      __asm__("vpdpwssd %2, %1, %0" : "+v"(total) : "v"(inputs), "v"(weights));
      sums = total;
      return;
    }
#endif
    total += multiply_pairs(inputs, weights);
    // Compilers would otherwise put off the additions, and run out of registers for the products.
    __asm__("" : "+v"(total));
    sums = total;
  }

  /// Ends a loop of `add_pairs`. GCC would otherwise keep a second copy of each sum throughout it.
  static INGOT_INLINE void settle(Totals& totals) {
    INGOT_UNROLL
    for (std::size_t part = 0; part < parts; ++part) {
      Words sums = totals.part[part];
      __asm__("" : "+v"(sums));
      totals.part[part] = sums;
    }
  }

  static INGOT_INLINE Totals load_in_order(const std::int32_t* from) {
    Totals totals;
    INGOT_UNROLL
    for (std::size_t part = 0; part < parts; ++part) {
      totals.part[part] = load_vector<Words>(from + part * lanes);
    }
    return totals;
  }
  static INGOT_INLINE Totals load_totals(const std::int32_t* from) {
    return reordered(load_in_order(from));
  }
  static INGOT_INLINE void store_totals(Sum* to, const Totals& in_order) {
    INGOT_UNROLL
    for (std::size_t part = 0; part < parts; ++part) {
      store_vector(to + part * lanes, in_order.part[part]);
    }
  }

  static INGOT_INLINE void add_taps(Totals& sums, const Values (&inputs)[2], const Totals& taps) {
    const Totals pairs = paired(inputs[0], inputs[1]);
    INGOT_UNROLL
    for (std::size_t part = 0; part < parts; ++part) {
      add_pairs(sums.part[part], pairs.part[part], taps.part[part]);
    }
  }

  class Rounding {
   public:
    INGOT_INLINE explicit Rounding(const schema::Requantise16& rule)
        : half_(repeated(Requantiser16(rule).half)),
          shift_(repeated(rule.shift())),
          zero_point_(repeated(rule.zero_point())),
          min_(Values{} + rule.min()),
          max_(Values{} + rule.max()),
          boost_(rule.boost()) {}

    template <std::size_t pixels>
    INGOT_INLINE void operator()(Totals (&sums)[pixels], const Totals& multipliers,
                                 Values (&results)[pixels]) const {
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        settle(sums[pixel]);
      }
      if (__builtin_expect(boost_ != 0, 0)) {
        INGOT_UNROLL
        for (std::size_t index = 0; index < pixels * parts; ++index) {
          sums[index / parts].part[index % parts] <<= boost_;
        }
      }
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        Totals scaled;
        INGOT_UNROLL
        for (std::size_t part = 0; part < parts; ++part) {
          const Words high = multiply_high(sums[pixel].part[part], multipliers.part[part]);
          scaled.part[part] = shift_right(high + half_, shift_) + zero_point_;
        }
        results[pixel] = smaller(larger(saturated(scaled), min_), max_);
      }
    }

   private:
    Words half_;
    Words shift_;
    Words zero_point_;
    Values min_;
    Values max_;
    std::uint32_t boost_;
  };
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
