#pragma once

// The passes of an Fft step, on which the layout of its twiddles depends.

#include <cstdint>

#include "ingot/detail/config/build.hpp"

namespace ingot::INGOT_DETAIL {

/// That of the next pass, when transforms of so many points remain; 0 if no radix divides them.
constexpr std::uint32_t next_radix(std::uint32_t points) {
  if (points % 2 == 0) {
    return points % 4 == 0 ? 4 : 2;
  }
  return points % 3 == 0 ? 3 : (points % 5 == 0 ? 5 : 0);
}

/// Whether it has no prime factor but 2, 3 and 5.
constexpr bool is_fft_size(std::uint32_t size) {
  while (size > 1 && next_radix(size) != 0) {
    size /= next_radix(size);
  }
  return size == 1;
}

/// What follows from the sizes of a transform.
struct FftShape {
  std::uint32_t size;
  std::uint32_t bins;
  bool is_real;

  /// Whether each two real samples are taken as one complex point.
  constexpr bool is_halved() const { return is_real && size % 2 == 0 && bins == size / 2 + 1; }
  constexpr std::uint32_t points() const { return is_halved() ? size / 2 : size; }
  /// In floats.
  constexpr std::uint32_t pass_twiddles() const { return 2 * (points() - 1); }
  constexpr std::uint32_t twiddles() const {
    return pass_twiddles() + (is_halved() ? points() / 2 * 2 : 0);
  }
  constexpr std::uint64_t scratch_bytes() const {
    return 4 * sizeof(float) * std::uint64_t{points()};
  }
};

}  // namespace ingot::INGOT_DETAIL
