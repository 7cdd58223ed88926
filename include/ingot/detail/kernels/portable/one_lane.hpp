#pragma once

// The Int16 steps are written once, over lanes of 32 bits. This is the case of a single lane, and
// shows what an instruction set's own lanes provide. Sums, differences and products are the
// language's operators, which also take a `Sum` on one side.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/format/requantise.hpp"
#include "ingot/detail/kernels/isa.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct OneLane {
  using Words = Sum;
  static constexpr std::size_t count = 1;
  /// How many `Words` are computed together.
  static constexpr std::size_t group = 2;

  static INGOT_INLINE Words repeat(std::int32_t value) { return static_cast<Sum>(value); }
  /// Of 8, 16 or 32 bits.
  template <class Integer>
  static INGOT_INLINE Words load(const Integer* from) {
    return static_cast<Sum>(*from);
  }
  static INGOT_INLINE void store(Sum* to, Words words) { *to = words; }

  // These take the lanes as signed.

  /// The upper half of the product. `b` is not negative.
  static INGOT_INLINE Words upper_product(Words a, Words b) {
    return static_cast<Sum>((std::int64_t{with_sign(a)} * with_sign(b)) >> 32);
  }
  static INGOT_INLINE Words larger(Words a, Words b) { return with_sign(a) > with_sign(b) ? a : b; }
  /// To the range from 0 to 2^15 - 1.
  static INGOT_INLINE Words clamp_to_15_bits(Words words) {
    return static_cast<Sum>(std::clamp<std::int32_t>(with_sign(words), 0, INT16_MAX));
  }
  static INGOT_INLINE Words if_negative(Words test, Words then, Words otherwise) {
    return with_sign(test) < 0 ? then : otherwise;
  }

  /// Requantises sums, and stores them side by side.
  class Writer {
   public:
    Writer(const schema::Requantise16& rule, std::int32_t multiplier)
        : requantise_(rule), multiplier_(multiplier) {}

    template <class Integer, std::size_t size>
    INGOT_INLINE void operator()(Integer* to, Words (&sums)[size]) const {
      INGOT_UNROLL
      for (std::size_t index = 0; index < size; ++index) {
        to[index] = static_cast<Integer>(requantise_(sums[index], multiplier_));
      }
    }

   private:
    Requantiser16 requantise_;
    std::int32_t multiplier_;
  };

  static INGOT_INLINE std::int32_t with_sign(Words words) {
    return static_cast<std::int32_t>(words);
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
