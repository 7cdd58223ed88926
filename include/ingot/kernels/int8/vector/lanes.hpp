#pragma once

// What the int8 kernels of x86 and NEON are written in. Each family's header provides:
//
//   Staged, Chunk, store_staged   An input as the multiplier takes it, `staged_offset` above its
//                                 value, and how a chunk of bytes, or four interleaved, becomes
//                                 that.
//   Factors, load_weights,        Four weights for each of `lanes` filters, and four inputs for
//   each load_inputs, repeat_inputs    or the same four for all. Partial, start, multiply_add,
//   Running sums. The bias goes in at the start or at the finish. finish most_vectors, tile_vectors
//   The `Partial`s of a register tile: for one pixel, and in all. burst_groups, add_burst       A
//   quicker way through several depth groups, if there is one. widen, saturate               From
//   bytes to words and back.

#include "ingot/kernels/isa.hpp"

#if defined(INGOT_AVX512)
#include "ingot/kernels/int8/vector/avx512.hpp"
#elif defined(INGOT_AVX2) || defined(INGOT_SSE2)
#include "ingot/kernels/int8/vector/x86.hpp"
#else
#include "ingot/kernels/int8/vector/neon.hpp"
#endif

namespace ingot::detail {
inline namespace INGOT_ISA {

#if !defined(INGOT_AVX512)

/// Reads only so many bytes, which are fewer than a chunk.
INGOT_INLINE Chunk load_chunk(const std::int8_t* from, std::size_t count) {
  const auto some = [](const std::int8_t* first, std::size_t bytes) {
    if (bytes >= 4) {
      return load_vector<std::uint32_t>(first) |
             std::uint64_t{load_vector<std::uint32_t>(first + bytes - 4)} << (8 * (bytes - 4));
    }
    std::uint64_t word = 0;
    for (std::size_t index = 0; index < bytes; ++index) {
      word |= std::uint64_t{static_cast<std::uint8_t>(first[index])} << (8 * index);
    }
    return word;
  };
  using Halves = std::uint64_t __attribute__((vector_size(16)));
  return as<Chunk>(count < 8 ? Halves{some(from, count), 0}
                             : Halves{load_vector<std::uint64_t>(from), some(from + 8, count - 8)});
}

/// Stores the three low bytes of each word.
INGOT_INLINE void store_triples(std::int8_t* to, Words words) {
  INGOT_UNROLL
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const std::uint32_t word = words[lane];
    std::memcpy(to + 3 * lane, &word, lane + 1 == lanes ? 3 : 4);
  }
}

/// Stores the first few of `lanes` bytes.
INGOT_INLINE void store_some(std::int8_t* to, const void* quarter, std::size_t count) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, quarter, lanes);
  INGOT_UNROLL
  for (std::size_t piece = lanes / 2; piece != 0; piece /= 2) {
    if ((count & piece) != 0) {
      std::memcpy(to, &bytes, piece);
      to += piece;
      bytes >>= 8 * piece;
    }
  }
}

#endif

#if !defined(__ARM_NEON)

inline constexpr bool bursts_need_symmetry = false;

class Rounder {
 public:
  explicit Rounder(const schema::Rescale& rule)
      : offset_(repeated(Rescaler(rule).offset)), shift_(repeated(rule.shift())) {}

  INGOT_INLINE Words scale(Words sums, Words multipliers) const {
    return shift_right(multiply_high(sums, multipliers) + offset_, shift_);
  }
  static INGOT_INLINE ByteVector narrow(const Words (&scaled)[4]) { return saturate(scaled); }

 private:
  Words offset_;
  Words shift_;
};

#endif

/// `Rescaler` for four vectors of sums at once.
class VectorRescaler {
 public:
  explicit VectorRescaler(const schema::Rescale& rule)
      : rounder_(rule),
        min_(ByteVector{} + rule.min()),
        max_(ByteVector{} + rule.max()),
        boost_(rule.boost()) {}

  /// `multipliers(index)` gives those of one vector. Only the first `count` mean anything.
  template <std::size_t count = 4, class Multipliers>
  INGOT_INLINE ByteVector bytes(Words (&sums)[4], Multipliers multipliers) const {
    if (__builtin_expect(boost_ != 0, 0)) {
      INGOT_UNROLL
      for (std::size_t index = 0; index < count; ++index) {
        sums[index] <<= boost_;
      }
    }
    INGOT_UNROLL
    for (std::size_t index = 0; index < 4; ++index) {
      sums[index] = index < count ? rounder_.scale(sums[index], multipliers(index)) : sums[0];
    }
    return smaller(larger(rounder_.narrow(sums), min_), max_);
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
}  // namespace ingot::detail
