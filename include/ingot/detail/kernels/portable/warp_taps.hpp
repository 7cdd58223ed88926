#pragma once

// Bilinear samples along a straight line through one plane of a frame. This defines the results.
//
// A plane is rows of cells, such as a byte of luma, a U and a V, or a pixel of RGB. A window is the
// bytes of two neighbouring cells, held as 16-bit halves. What takes windows is a template on a
// number or a vector of them, and nothing that it computes exceeds 16 bits.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/isa.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Cells of `bytes` bytes with so many samples, at `first` and every `spacing` bytes after it.
template <std::size_t bytes, std::size_t samples, std::size_t first = 0, std::size_t spacing = 1>
struct ByteCells {
  static constexpr std::size_t size = bytes;
  static constexpr std::size_t channels = samples;

  template <class Lanes>
  static INGOT_INLINE Lanes sample(const Lanes* window, std::size_t cell, std::size_t channel) {
    const std::size_t byte = cell * size + first + channel * spacing;
    return byte % 2 == 0 ? window[byte / 2] & 255 : window[byte / 2] >> 8;
  }
};

template <bool is_big_endian>
struct Rgb565Cells {
  static constexpr std::size_t size = 2;
  static constexpr std::size_t channels = 3;

  template <class Lanes>
  static INGOT_INLINE Lanes sample(const Lanes* window, std::size_t cell, std::size_t channel) {
    const Lanes stored = window[cell];
    const Lanes pixel = is_big_endian ? (stored & 255) << 8 | stored >> 8 : stored;
    if (channel == 1) {
      return (pixel >> 3 & 0xFC) | (pixel >> 9 & 3);
    }
    const Lanes field = channel == 0 ? pixel >> 11 : pixel & 31;
    return field << 3 | field >> 2;
  }
};

/// In cells, with 16 bits of fraction, from the middle of the first. It wraps as it advances.
struct WarpPosition {
  std::uint32_t x = 0;
  std::uint32_t y = 0;

  constexpr WarpPosition after(std::uint32_t steps, WarpPosition step) const {
    return {x + steps * step.x, y + steps * step.y};
  }
};

struct WarpPlane {
  const std::byte* bytes = nullptr;
  std::size_t row_stride = 0;
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
  /// What each channel holds outside the frame.
  std::uint8_t black = 0;
};

inline constexpr std::uint32_t max_warp_line = 128;

/// Samples to weigh and add to a row of sums for each channel.
struct WarpLine {
  WarpPosition start;
  WarpPosition step;
  std::uint32_t count = 0;
  std::uint16_t weight = 0;
  std::array<std::uint16_t*, 3> sums{};
};

/// `right` and `down` are the position's fractions, of 256.
template <class Cells, class Lanes>
INGOT_INLINE Lanes bilinear(const Lanes* upper, const Lanes* lower, std::size_t channel,
                            Lanes right, Lanes down) {
  const auto between = [](Lanes first, Lanes second, Lanes share) INGOT_LAMBDA {
    return (128 + first * (256 - share) + second * share) >> 8;
  };
  const auto column = [&](std::size_t cell) INGOT_LAMBDA {
    return between(Cells::sample(upper, cell, channel), Cells::sample(lower, cell, channel), down);
  };
  return between(column(0), column(1), right);
}

/// Adds the samples from `first` up to `end`, wherever they lie.
template <class Cells>
inline void add_each_sample(const WarpPlane& plane, const WarpLine& line, std::uint32_t first,
                            std::uint32_t end) {
  constexpr std::uint32_t half_cell = 1U << 15U;
  for (std::uint32_t index = first; index < end; ++index) {
    const WarpPosition at = line.start.after(index, line.step);
    const bool is_inside =
        (at.x + half_cell) >> 16U < plane.columns && (at.y + half_cell) >> 16U < plane.rows;
    // The cells on either side, of which one at an edge stands in for its missing neighbour.
    const auto neighbours = [](std::uint32_t position, std::uint32_t cells) INGOT_LAMBDA {
      const std::uint32_t next = (position + 2 * half_cell) >> 16U;
      return std::array<std::size_t, 2>{std::max<std::uint32_t>(next, 1) - 1,
                                        std::min(next, cells - 1)};
    };
    std::uint32_t windows[2][Cells::size] = {};
    if (is_inside) {
      const auto columns = neighbours(at.x, plane.columns);
      const auto rows = neighbours(at.y, plane.rows);
      INGOT_UNROLL
      for (std::size_t row = 0; row < 2; ++row) {
        const std::byte* cells = plane.bytes + rows[row] * plane.row_stride;
        INGOT_UNROLL
        for (std::size_t byte = 0; byte < 2 * Cells::size; ++byte) {
          const auto value = std::to_integer<std::uint32_t>(
              cells[columns[byte / Cells::size] * Cells::size + byte % Cells::size]);
          windows[row][byte / 2] |= value << (byte % 2 * 8);
        }
      }
    }
    INGOT_UNROLL
    for (std::size_t channel = 0; channel < Cells::channels; ++channel) {
      const std::uint32_t value =
          is_inside ? bilinear<Cells, std::uint32_t>(windows[0], windows[1], channel,
                                                     at.x >> 8U & 255U, at.y >> 8U & 255U)
                    : plane.black;
      line.sums[channel][index] += static_cast<std::uint16_t>(value * line.weight);
    }
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
