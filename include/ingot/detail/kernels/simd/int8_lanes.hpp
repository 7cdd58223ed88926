#pragma once

// What the int8 kernels of the dot-product families are written in. An instruction set's
// int8_lanes.hpp provides:
//
// - `Chunk`, `store_staged`: how a chunk of bytes, or four interleaved, becomes `Staged` values.
// - `Factors`, `load_weights`, `load_inputs`, `repeat_inputs`: four weights for each of `lanes`
//   filters, and four inputs for each or the same four for all.
// - `Partial`, `start`, `multiply_add`, `finish`: running sums. The bias goes in at either end.
// - `add_burst`: a quicker way through several depth groups, if the family has `burst_groups`.
// - `widen`, `saturate`, `Rounder`: from bytes to words and back.
// - `load_chunk`, `store_some`, `store_triples`: as in int8_tails.hpp.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/isa.hpp"
#include INGOT_FOLDER(int8_lanes.hpp)

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// `Requantiser` for vectors of sums.
class VectorRequantiser {
 public:
  explicit VectorRequantiser(const schema::Requantise& rule)
      : rounder_(rule),
        min_(ByteVector{} + rule.min()),
        max_(ByteVector{} + rule.max()),
        boost_(rule.boost()) {}

  /// Takes `count` vectors of sums, and gives one of bytes for each four. `multipliers(index)`
  /// gives those of one vector of sums.
  template <std::size_t count, class Multipliers>
  INGOT_INLINE std::array<ByteVector, (count + 3) / 4> bytes(Words (&sums)[count],
                                                             Multipliers multipliers) const {
    if (__builtin_expect(boost_ != 0, 0)) {
      INGOT_UNROLL
      for (Words& words : sums) {
        words <<= boost_;
      }
    }
    std::array<ByteVector, (count + 3) / 4> results;
    INGOT_UNROLL
    for (std::size_t first = 0; first < count; first += 4) {
      Words scaled[4];
      INGOT_UNROLL
      for (std::size_t index = 0; index < 4; ++index) {
        scaled[index] = first + index < count
                            ? rounder_.scale(sums[first + index], multipliers(first + index))
                            : scaled[0];
      }
      results[first / 4] = smaller(larger(rounder_.narrow(scaled), min_), max_);
    }
    return results;
  }

 private:
  Rounder rounder_;
  ByteVector min_;
  ByteVector max_;
  std::uint32_t boost_;
};

/// Stores so many pixels of so many vectors, `step` apart. `count` is the bytes of each, and is
/// short of its vectors only if there is just one.
template <std::size_t pixels, std::size_t vectors>
INGOT_INLINE void store_pixels(std::int8_t* to, std::size_t step, std::size_t count,
                               ByteVector bytes) {
  constexpr std::size_t whole = vectors * lanes;
  const auto* from = reinterpret_cast<const std::int8_t*>(&bytes);
  if (vectors == 1 && count != whole) {
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      store_some(to + pixel * step, from + pixel * whole, count);
    }
  } else if (pixels == 1 || step == whole) {
    std::memcpy(to, from, pixels * whole);
  } else {
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      std::memcpy(to + pixel * step, from + pixel * whole, whole);
    }
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
