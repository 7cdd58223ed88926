#pragma once

// A quick hash that shows whether memory has changed. It is never stored in a plan.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/config/attributes.hpp"

namespace ingot::INGOT_DETAIL {

/// A bijection of both the digest and the word, so a change to one word always shows.
INGOT_INLINE std::size_t mix(std::size_t digest, std::size_t word) {
  constexpr auto odd = static_cast<std::size_t>(0x9E3779B97F4A7C15U);
  constexpr unsigned turn = 13;
  return ((digest << turn | digest >> (8 * sizeof digest - turn)) ^ word) * odd;
}

inline std::size_t digest_of(std::size_t digest, const std::byte* bytes, std::size_t size) {
  // Side by side, the multiplications do not wait for one another.
  std::size_t parts[] = {digest, 1, 2, 3};
  const std::byte* const end = bytes + size;
  const auto take_word = [&bytes](std::size_t& part) INGOT_LAMBDA {
    std::size_t word = 0;
    std::memcpy(&word, __builtin_assume_aligned(bytes, sizeof word), sizeof word);
    part = mix(part, word);
    bytes += sizeof word;
  };
  while (bytes != end && reinterpret_cast<std::uintptr_t>(bytes) % sizeof digest != 0) {
    parts[0] = mix(parts[0], static_cast<std::size_t>(*bytes++));
  }
  // Written out, since a build for size would unroll no loop.
  const auto take_words = [&]() INGOT_LAMBDA {
    take_word(parts[0]);
    take_word(parts[1]);
    take_word(parts[2]);
    take_word(parts[3]);
  };
  for (std::size_t left = static_cast<std::size_t>(end - bytes) / (2 * sizeof parts); left != 0;
       --left) {
    take_words();
    take_words();
  }
  while (static_cast<std::size_t>(end - bytes) >= sizeof digest) {
    take_word(parts[1]);
  }
  while (bytes != end) {
    parts[2] = mix(parts[2], static_cast<std::size_t>(*bytes++));
  }
  return mix(mix(mix(parts[0], parts[1]), parts[2]), parts[3]);
}

}  // namespace ingot::INGOT_DETAIL
