#pragma once

// The lanes in which x86 and NEON compute the Int16 steps, as portable/one_lane.hpp describes them.
// An instruction set's shorts.hpp widens 16 bits to words, saturates two vectors of those back, and
// has `upper_product`.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/simd/int8_elementwise.hpp"
#include INGOT_FOLDER(shorts.hpp)

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct VectorLanes {
  using Words = INGOT_ISA::Words;
  static constexpr std::size_t count = lanes;
  static constexpr std::size_t group = 4;

  static INGOT_INLINE Words repeat(std::int32_t value) { return repeated(value); }
  static INGOT_INLINE Words load(const std::int8_t* from) { return widen(from); }
  static INGOT_INLINE Words load(const std::int16_t* from) { return Shorts::widen(from); }
  static INGOT_INLINE Words load(const std::int32_t* from) { return load_vector<Words>(from); }
  static INGOT_INLINE void store(Sum* to, Words words) { store_vector(to, words); }

  static INGOT_INLINE Words upper_product(Words a, Words b) { return Shorts::upper_product(a, b); }
  static INGOT_INLINE Words larger(Words a, Words b) {
    return as<Words>(INGOT_ISA::larger(as<SignedWords>(a), as<SignedWords>(b)));
  }
  static INGOT_INLINE Words clamp_to_15_bits(Words words) {
    return as<Words>(smaller(as<SignedWords>(larger(words, Words{})), SignedWords{} + INT16_MAX));
  }
  static INGOT_INLINE Words if_negative(Words test, Words then, Words otherwise) {
    return as<SignedWords>(test) < 0 ? then : otherwise;
  }

  class Writer {
   public:
    INGOT_INLINE Writer(const schema::Requantise16& rule, std::int32_t multiplier)
        : bytes_({rule.boost(), rule.shift(), static_cast<std::int8_t>(rule.zero_point()),
                  static_cast<std::int8_t>(rule.min()), static_cast<std::int8_t>(rule.max())}),
          rounder_({0, rule.shift(), 0, 0, 0}),
          multipliers_(repeated(multiplier)),
          min_(Shorts::Vector{} + rule.min()),
          max_(Shorts::Vector{} + rule.max()),
          zero_point_(static_cast<Sum>(rule.zero_point())),
          boost_(rule.boost()) {}

    template <std::size_t size>
    INGOT_INLINE void operator()(std::int8_t* to, Words (&sums)[size]) const {
      const auto bytes =
          bytes_.bytes(sums, [&](std::size_t /*vector*/) INGOT_LAMBDA { return multipliers_; });
      std::memcpy(to, bytes.data(), size * count);
    }

    template <std::size_t size>
    INGOT_INLINE void operator()(std::int16_t* to, Words (&sums)[size]) const {
      const bool is_plain = (boost_ | zero_point_) == 0;
      if (__builtin_expect(is_plain, 1)) {
        INGOT_UNROLL
        for (Words& words : sums) {
          words = rounder_.scale(words, multipliers_);
        }
      } else {
        INGOT_UNROLL
        for (Words& words : sums) {
          words = rounder_.scale(words << boost_, multipliers_) + zero_point_;
        }
      }
      constexpr std::size_t together = size == 1 ? 1 : 2;
      INGOT_UNROLL
      for (std::size_t first = 0; first < size; first += together) {
        const Shorts::Vector shorts = smaller(
            INGOT_ISA::larger(Shorts::saturate(sums[first], sums[first + together - 1]), min_),
            max_);
        std::memcpy(to + first * count, &shorts, together * count * sizeof *to);
      }
    }

   private:
    VectorRequantiser bytes_;
    Rounder rounder_;
    Words multipliers_;
    Shorts::Vector min_;
    Shorts::Vector max_;
    Sum zero_point_;
    std::uint32_t boost_;
  };
};

VectorLanes integer_lanes(AnyInt8 family);

inline std::size_t quantise_vectors(AnyInt8 /*family*/, const float* input, std::size_t count,
                                    float scale, std::int32_t zero_point, std::int16_t* output) {
  constexpr std::size_t step = 2 * std::size_t{lanes};
  const VectorQuantiser quantiser(scale, zero_point, INT16_MAX);
  std::size_t index = 0;
  // Four at once, so that an in-order core waits for few results.
  for (; index + 2 * step <= count; index += 2 * step) {
    const Words words[] = {quantiser(input + index), quantiser(input + index + lanes),
                           quantiser(input + index + step),
                           quantiser(input + index + step + lanes)};
    store_vector(output + index, Shorts::saturate(words[0], words[1]));
    store_vector(output + index + step, Shorts::saturate(words[2], words[3]));
  }
  for (; index + step <= count; index += step) {
    store_vector(output + index,
                 Shorts::saturate(quantiser(input + index), quantiser(input + index + lanes)));
  }
  return index;
}

inline std::size_t dequantise_vectors(AnyInt8 /*family*/, const std::int16_t* input,
                                      std::size_t count, float scale, std::int32_t zero_point,
                                      float* output) {
  std::size_t index = 0;
  for (; index + lanes <= count; index += lanes) {
    const SignedWords steps = as<SignedWords>(Shorts::widen(input + index)) - zero_point;
    store_vector(output + index, __builtin_convertvector(steps, Reals) * scale);
  }
  return index;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
