#pragma once

// A line of a warp's samples, eight at a time, on NEON and x86.
//
// Each window is one load into a lane of 16, 32 or 64 bits. Unzipping those leaves a vector for
// each half of a window, and the arithmetic is then that of portable/warp_taps.hpp. The loads bound
// the speed, so wider vectors would gain little.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "ingot/detail/base/pixel_layout.hpp"
#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/portable/warp_taps.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

#if defined(INGOT_XSIMD)

struct WarpLanes {
  static constexpr std::uint32_t count = 8;
  using Eight = std::uint16_t __attribute__((vector_size(16)));
  using Four = std::uint32_t __attribute__((vector_size(16)));
  using Two = std::uint64_t __attribute__((vector_size(16)));

  /// The even lanes of two vectors, or the odd ones.
  template <int odd>
  static INGOT_INLINE Eight unzip(Eight first, Eight second) {
#define INGOT_EVERY_OTHER odd, 2 + odd, 4 + odd, 6 + odd, 8 + odd, 10 + odd, 12 + odd, 14 + odd
#if defined(__clang__)
    return __builtin_shufflevector(first, second, INGOT_EVERY_OTHER);
#else
    return __builtin_shuffle(first, second, Eight{INGOT_EVERY_OTHER});
#endif
#undef INGOT_EVERY_OTHER
  }

  template <class Vector, class Lane, std::size_t... lane>
  static INGOT_INLINE Eight gather(const std::byte* row, const std::uint32_t* offsets,
                                   std::index_sequence<lane...> /*lanes*/) {
    const auto load = [&](std::size_t index) INGOT_LAMBDA {
      Lane value;
      std::memcpy(&value, row + offsets[index], sizeof value);
      return value;
    };
    return reinterpret_cast<Eight>(Vector{load(lane)...});
  }

  /// The windows at eight offsets. For cells of three bytes it reads two bytes more.
  template <std::size_t cell_bytes>
  static INGOT_INLINE std::array<Eight, 4> windows(const std::byte* row,
                                                   const std::uint32_t* offsets) {
    if constexpr (cell_bytes == 1) {
      return {gather<Eight, std::uint16_t>(row, offsets, std::make_index_sequence<8>())};
    } else if constexpr (cell_bytes == 2) {
      constexpr std::make_index_sequence<4> four;
      const Eight first = gather<Four, std::uint32_t>(row, offsets, four);
      const Eight second = gather<Four, std::uint32_t>(row, offsets + 4, four);
      return {unzip<0>(first, second), unzip<1>(first, second)};
    } else {
      Eight evens[2];
      Eight odds[2];
      INGOT_UNROLL
      for (std::size_t part = 0; part < 2; ++part) {
        constexpr std::make_index_sequence<2> two;
        const Eight first = gather<Two, std::uint64_t>(row, offsets + 4 * part, two);
        const Eight second = gather<Two, std::uint64_t>(row, offsets + 4 * part + 2, two);
        evens[part] = unzip<0>(first, second);
        odds[part] = unzip<1>(first, second);
      }
      return {unzip<0>(evens[0], evens[1]), unzip<0>(odds[0], odds[1]),
              unzip<1>(evens[0], evens[1]), unzip<1>(odds[0], odds[1])};
    }
  }
};

/// Adds the samples from `first` up to `end`, which are whole groups with all their taps inside.
template <class Cells>
inline void add_inner_samples(const WarpPlane& plane, const WarpLine& line, std::uint32_t first,
                              std::uint32_t end) {
  using Eight = WarpLanes::Eight;
  using Four = WarpLanes::Four;
  const WarpPosition start = line.start.after(first, line.step);
  const WarpPosition step = line.step;
  const auto stride = static_cast<std::uint32_t>(plane.row_stride);
  const std::byte* const upper_row = plane.bytes;
  const std::byte* const lower_row = plane.bytes + stride;
  const std::array<std::uint16_t*, 3> sums = line.sums;
  const Eight weight = Eight{} + line.weight;

  // The offsets of the whole line come first, so that each is then one scalar load.
  std::uint32_t offsets[max_warp_line];
  Four x = start.x + Four{0, 1, 2, 3} * step.x;
  Four y = start.y + Four{0, 1, 2, 3} * step.y;
  for (std::uint32_t index = first; index < end; index += 4, x += 4 * step.x, y += 4 * step.y) {
    const Four four = (y >> 16) * stride + (x >> 16) * std::uint32_t{Cells::size};
    std::memcpy(offsets + index, &four, sizeof four);
  }

  const auto low = [](std::uint32_t value) { return static_cast<std::uint16_t>(value); };
  const Eight lane{0, 1, 2, 3, 4, 5, 6, 7};
  Eight right = low(start.x) + lane * low(step.x);
  Eight down = low(start.y) + lane * low(step.y);
  for (std::size_t index = first; index < end; index += WarpLanes::count) {
    const auto upper = WarpLanes::windows<Cells::size>(upper_row, offsets + index);
    const auto lower = WarpLanes::windows<Cells::size>(lower_row, offsets + index);
    INGOT_UNROLL
    for (std::size_t channel = 0; channel < Cells::channels; ++channel) {
      Eight sum;
      std::memcpy(&sum, sums[channel] + index, sizeof sum);
      sum += weight * bilinear<Cells>(upper.data(), lower.data(), channel, right >> 8, down >> 8);
      std::memcpy(sums[channel] + index, &sum, sizeof sum);
    }
    right += low(WarpLanes::count * step.x);
    down += low(WarpLanes::count * step.y);
  }
}

template <class Cells>
inline void add_samples(const WarpPlane& plane, const WarpLine& line) {
  constexpr std::uint32_t cells_read = Cells::size == 3 ? 3 : 2;
  const auto is_inner = [&](std::uint32_t index) INGOT_LAMBDA {
    const WarpPosition at = line.start.after(index, line.step);
    return (at.x >> 16U) + cells_read <= plane.columns && (at.y >> 16U) + 2 <= plane.rows;
  };
  // A line crosses the plane's inside at most once.
  std::uint32_t first = plane.row_stride <= UINT32_MAX / max_frame_side ? 0 : line.count;
  std::uint32_t end = line.count;
  while (first < end && !is_inner(first)) {
    ++first;
  }
  while (first < end && !is_inner(end - 1)) {
    --end;
  }
  end -= (end - first) % WarpLanes::count;
  add_inner_samples<Cells>(plane, line, first, end);
  if (end - first < line.count) {
    add_each_sample<Cells>(plane, line, 0, first);
    add_each_sample<Cells>(plane, line, end, line.count);
  }
}

#else

template <class Cells>
inline void add_samples(const WarpPlane& plane, const WarpLine& line) {
  add_each_sample<Cells>(plane, line, 0, line.count);
}

#endif

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
