#pragma once

// Integer max pooling where the whole width of the window lies in the image.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/format/window.hpp"
#include "ingot/detail/kernels/simd/int8_words.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

inline constexpr std::uint32_t most_pooled_rows = 16;

/// A `side` that is not 0 is both the number of rows and the window's width.
template <class Integer, std::size_t bytes, std::size_t side>
void keep_largest(const Integer* const* shared_rows, std::size_t row_count, const Axis& across,
                  std::size_t input_stride, const Image& image, std::uint32_t y, Range columns) {
  using Vector [[gnu::vector_size(bytes)]] = Integer;
  constexpr std::size_t count = bytes / sizeof(Integer);
  const Integer* rows[side == 0 ? most_pooled_rows : side];
  const std::size_t height = side == 0 ? row_count : side;
  const std::size_t width = side == 0 ? across.size() : side;
  std::copy_n(shared_rows, height, rows);
  const std::size_t tap_step = across.dilation() * input_stride;
  const std::size_t input_step = across.stride() * input_stride;
  const std::size_t output_step = image.pixel_stride;
  const std::size_t channels = image.channels;
  for (std::size_t next = 0; next < channels; next += count) {
    // The last vector overlaps the one before.
    const std::size_t channel = std::min(next, channels - count);
    std::size_t at = position(across, columns.begin) * input_stride + channel;
    Integer* output = image.pixel<Integer>(y, columns.begin) + channel;
    for (std::uint32_t x = columns.begin; x < columns.end;
         ++x, at += input_step, output += output_step) {
      auto largest = load_vector<Vector>(rows[0] + at);
#pragma GCC unroll 3
      for (std::size_t row = 0; row < height; ++row) {
        for (std::size_t tap = 0; tap < width; ++tap) {
          largest = larger(largest, load_vector<Vector>(rows[row] + at + tap * tap_step));
        }
      }
      store_vector(output, largest);
    }
  }
}

template <class Integer>
Range pool_largest(const Image& input, const Image& output, const schema::Window& window,
                   std::uint32_t y) {
  const Range taps = taps_inside(window.y(), y, input.height);
  const Range columns = interior(window.x(), input.width, output.width);
  const std::size_t pixel_bytes = output.channels * sizeof(Integer);
  if (taps.empty() || taps.size() > most_pooled_rows || columns.empty() || pixel_bytes < 8) {
    return {};
  }
  const Integer* rows[most_pooled_rows];
  for (std::uint32_t tap = taps.begin; tap < taps.end; ++tap) {
    rows[tap - taps.begin] = input.row<Integer>(position(window.y(), y, tap));
  }
  const bool is_two = taps.size() == 2 && window.x().size() == 2;
  auto kernel = is_two ? keep_largest<Integer, 8, 2> : keep_largest<Integer, 8, 0>;
  if (pixel_bytes >= sizeof(ByteVector)) {
    kernel = is_two ? keep_largest<Integer, sizeof(ByteVector), 2>
                    : keep_largest<Integer, sizeof(ByteVector), 0>;
  } else if (pixel_bytes >= 16) {
    kernel = is_two ? keep_largest<Integer, 16, 2> : keep_largest<Integer, 16, 0>;
  }
  kernel(rows, taps.size(), window.x(), input.pixel_stride, output, y, columns);
  return columns;
}

inline Range pool_largest_vectors(AnyInt8 /*family*/, const Image& input, const Image& output,
                                  const schema::Window& window, std::uint32_t y) {
  return pool_largest<std::int8_t>(input, output, window, y);
}

inline Range pool_largest_int16_vectors(AnyInt8 /*family*/, const Image& input, const Image& output,
                                        const schema::Window& window, std::uint32_t y) {
  return pool_largest<std::int16_t>(input, output, window, y);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
