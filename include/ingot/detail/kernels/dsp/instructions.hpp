#pragma once

// The instructions of the DSP extension that compilers do not find by themselves.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/cortex_m/im2col.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// Bytes 0 and 2, each widened to 16 bits.
INGOT_INLINE std::uint32_t even_bytes(std::uint32_t word) {
  std::uint32_t pair;
  asm("sxtb16 %0, %1" : "=r"(pair) : "r"(word));
  return pair;
}

/// Bytes 1 and 3.
INGOT_INLINE std::uint32_t odd_bytes(std::uint32_t word) {
  std::uint32_t pair;
  asm("sxtb16 %0, %1, ror #8" : "=r"(pair) : "r"(word));
  return pair;
}

INGOT_INLINE std::uint32_t low_halves(std::uint32_t first, std::uint32_t second) {
  std::uint32_t pair;
  asm("pkhbt %0, %1, %2, lsl #16" : "=r"(pair) : "r"(first), "r"(second));
  return pair;
}

INGOT_INLINE std::uint32_t high_halves(std::uint32_t first, std::uint32_t second) {
  std::uint32_t pair;
  asm("pkhtb %0, %2, %1, asr #16" : "=r"(pair) : "r"(first), "r"(second));
  return pair;
}

/// The upper half of a signed product, plus an addend.
INGOT_INLINE std::int32_t add_upper_product(std::uint32_t a, std::int32_t b, std::int32_t addend) {
  std::int32_t sum;
  asm("smmla %0, %1, %2, %3" : "=r"(sum) : "r"(a), "r"(b), "r"(addend));
  return sum;
}

INGOT_INLINE std::int8_t saturate(std::int32_t value) {
  asm("ssat %0, #8, %0" : "+r"(value));
  return static_cast<std::int8_t>(value);
}

INGOT_INLINE std::uint32_t larger_bytes(std::uint32_t a, std::uint32_t b) {
  std::uint32_t larger;
  asm("ssub8 %0, %1, %2\n sel %0, %1, %2" : "=&r"(larger) : "r"(a), "r"(b) : "cc");
  return larger;
}

INGOT_INLINE std::uint32_t smaller_bytes(std::uint32_t a, std::uint32_t b) {
  std::uint32_t smaller;
  asm("ssub8 %0, %1, %2\n sel %0, %2, %1" : "=&r"(smaller) : "r"(a), "r"(b) : "cc");
  return smaller;
}

INGOT_INLINE std::uint32_t larger_halves(std::uint32_t a, std::uint32_t b) {
  std::uint32_t larger;
  asm("ssub16 %0, %1, %2\n sel %0, %1, %2" : "=&r"(larger) : "r"(a), "r"(b) : "cc");
  return larger;
}

INGOT_INLINE std::uint32_t smaller_halves(std::uint32_t a, std::uint32_t b) {
  std::uint32_t smaller;
  asm("ssub16 %0, %1, %2\n sel %0, %2, %1" : "=&r"(smaller) : "r"(a), "r"(b) : "cc");
  return smaller;
}

/// Four bytes become Int16, in their order.
INGOT_INLINE void store_widened(std::uint32_t word, std::int16_t* to) {
  const std::uint32_t low = low_halves(even_bytes(word), odd_bytes(word));
  const std::uint32_t high = high_halves(even_bytes(word), odd_bytes(word));
  std::memcpy(to, &low, sizeof low);
  std::memcpy(to + 2, &high, sizeof high);
}

/// The inner loops saturate to a byte for nothing. Only a narrower range takes this second pass.
inline bool is_narrow(const Requantiser& requantise) {
  return requantise.min != INT8_MIN || requantise.max != INT8_MAX;
}

INGOT_NOINLINE inline void narrow(const Requantiser& requantise, std::int8_t* first,
                                  std::size_t length, std::size_t runs, std::size_t step) {
  const std::uint32_t min = static_cast<std::uint8_t>(requantise.min) * 0x01010101U;
  const std::uint32_t max = static_cast<std::uint8_t>(requantise.max) * 0x01010101U;
  for (std::size_t run = 0; run < runs; ++run) {
    std::int8_t* bytes = first + run * step;
    const std::int8_t* const end = bytes + length;
    for (const std::int8_t* const last = bytes + length / 4 * 4; bytes != last; bytes += 4) {
      const std::uint32_t word = smaller_bytes(larger_bytes(load_word(bytes), min), max);
      std::memcpy(bytes, &word, sizeof word);
    }
    for (; bytes != end; ++bytes) {
      *bytes = static_cast<std::int8_t>(
          std::clamp<std::int32_t>(*bytes, requantise.min, requantise.max));
    }
  }
}

}  // namespace cortex_m
}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
