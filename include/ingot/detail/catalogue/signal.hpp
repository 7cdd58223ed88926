#pragma once

// What transforms and bands cost, by which the compiler chooses between them and a matrix product.

#include <cstdint>

#include "ingot/detail/format/fft.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

/// The multiplications by twiddles in one frame.
constexpr std::int64_t fft_macs(const FftShape& shape) {
  std::int64_t macs = shape.is_halved() ? shape.size : 0;
  for (std::uint32_t remaining = shape.points(); remaining > 1;) {
    const std::uint32_t radix = next_radix(remaining);
    macs += std::int64_t{4} * (shape.points() - shape.points() / radix);
    remaining /= radix;
  }
  return macs;
}

/// Of one frame. Points are taken and given singly, whatever the lanes, and a core that has vectors
/// does several things in a cycle.
constexpr double fft_cycles(const FftShape& shape, std::int64_t lanes) {
  const auto macs = static_cast<double>(fft_macs(shape));
  const double points = shape.points();
  return lanes == 1 ? 200 + 40 * points + 7 * macs
                    : 100 + 8 * points + 3 * macs / static_cast<double>(lanes);
}

/// Of looking through one pixel for values that are not finite.
constexpr double band_scan_cycles(std::int64_t channels, std::int64_t lanes) {
  const std::int64_t vectors = (channels + lanes - 1) / lanes;
  return 30 + static_cast<double>(vectors) * (lanes == 1 ? 4 : 1);
}

/// Of one output.
constexpr double band_cycles(std::int64_t count, std::int64_t lanes) {
  const std::int64_t vectors = (count + lanes - 1) / lanes;
  return lanes == 1 ? 30 + 11 * static_cast<double>(count) : 14 + 3 * static_cast<double>(vectors);
}

}  // namespace ingot::INGOT_DETAIL::catalogue
