#pragma once

#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/cortex_m/int8_maximum.hpp"
#include "ingot/detail/kernels/dsp/instructions.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

struct DspBytes {
  using Integer = std::int8_t;
  static constexpr std::uint32_t count = 4;

  static INGOT_INLINE void store_largest(const std::int8_t* a, const std::int8_t* b,
                                         const std::int8_t* c, std::int8_t* to) {
    const std::uint32_t word = larger_bytes(larger_bytes(load_word(a), load_word(b)), load_word(c));
    std::memcpy(to, &word, sizeof word);
  }
};

struct DspShorts {
  using Integer = std::int16_t;
  static constexpr std::uint32_t count = 2;

  static INGOT_INLINE void store_largest(const Integer* a, const Integer* b, const Integer* c,
                                         Integer* to) {
    const std::uint32_t word =
        larger_halves(larger_halves(load_word(a), load_word(b)), load_word(c));
    std::memcpy(to, &word, sizeof word);
  }
};

}  // namespace cortex_m

INGOT_INLINE Range pool_largest_vectors(AnyInt8 /*family*/, const Image& input, const Image& output,
                                        const schema::Window& window, std::uint32_t y) {
  return cortex_m::pool_largest<cortex_m::DspBytes>(input, output, window, y);
}

INGOT_INLINE Range pool_largest_int16_vectors(AnyInt8 /*family*/, const Image& input,
                                              const Image& output, const schema::Window& window,
                                              std::uint32_t y) {
  return cortex_m::pool_largest<cortex_m::DspShorts>(input, output, window, y);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
