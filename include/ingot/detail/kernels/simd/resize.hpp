#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/elements.hpp"
#include "ingot/detail/base/image.hpp"
#include "ingot/detail/kernels/simd/floats.hpp"
#include "ingot/detail/kernels/simd/moves.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// The source positions and weights of one axis, `taps` per output.
struct Samples {
  const std::uint32_t* sources;
  const float* weights;
  std::size_t taps;
};

/// Whether pixels are narrower than a vector, and lie side by side. Whole vectors then serve for
/// them, but near a row's end: what one writes past its pixel, the next overwrites.
inline bool has_narrow_pixels(const Image& input, const Image& output) {
  return input.channels * size_of(input.type) < sizeof(Floats) && lanes > 1 &&
         input.pixel_stride == input.channels && output.pixel_stride == output.channels;
}

inline void resize_nearest(const Image& input, const Image& output, std::uint32_t source_y,
                           const std::uint32_t* sources_x, std::uint32_t y) {
  const std::size_t element = size_of(input.type);
  const std::size_t bytes = input.channels * element;
  const std::size_t input_step = input.pixel_stride * element;
  const std::size_t output_step = output.pixel_stride * element;
  const std::byte* row = input.row<std::byte>(source_y);
  auto* to = output.row<std::byte>(y);
  const auto move_pixels = [&, width = output.width](auto move) INGOT_LAMBDA {
    for (std::size_t x = 0; x < width; ++x) {
      move(to + x * output_step, row + sources_x[x] * input_step);
    }
  };
  if (with_vector_moves(bytes, move_pixels)) {
    return;
  }
  const bool is_narrow = has_narrow_pixels(input, output);
  const std::size_t input_end = input.width * bytes;
  const std::size_t output_end = output.width * bytes;
  for (std::size_t x = 0, width = output.width; x < width; ++x) {
    const std::size_t from = sources_x[x] * input_step;
    const std::size_t at = x * output_step;
    if (is_narrow && from + sizeof(Floats) <= input_end && at + sizeof(Floats) <= output_end) {
      // In a damaged plan the two may overlap.
      write_as(to + at, read_as<std::array<std::byte, sizeof(Floats)>>(row + from));
    } else {
      move_bytes(to + at, row + from, bytes);
    }
  }
}

/// Two taps along each axis, for a mask or map of one channel.
inline void resize_plane(const Image& input, const Image& output, const Samples& down,
                         const Samples& across, std::size_t y) {
  const float* upper = input.row<float>(down.sources[2 * y]);
  const float* lower = input.row<float>(down.sources[2 * y + 1]);
  const float upper_weight = down.weights[2 * y];
  const float lower_weight = down.weights[2 * y + 1];
  const auto tap = [&](std::size_t index) {
    const std::size_t at = std::size_t{across.sources[index]} * input.pixel_stride;
    return (upper[at] * upper_weight + lower[at] * lower_weight) * across.weights[index];
  };
  auto* to = output.row<float>(static_cast<std::uint32_t>(y));
  for (std::size_t x = 0; x < output.width; ++x) {
    to[x * output.pixel_stride] = tap(2 * x) + tap(2 * x + 1);
  }
}

/// Two taps along each axis, for narrow pixels such as a picture's.
inline void resize_colours(const Image& input, const Image& output, const Samples& down,
                           const Samples across, std::size_t y) {
  const float* upper = input.row<float>(down.sources[2 * y]);
  const float* lower = input.row<float>(down.sources[2 * y + 1]);
  const Floats upper_weight(down.weights[2 * y]);
  const Floats lower_weight(down.weights[2 * y + 1]);
  const std::size_t channels = input.channels;
  const std::size_t input_end = input.width * channels;
  const std::size_t output_end = output.width * channels;
  auto* to = output.row<float>(static_cast<std::uint32_t>(y));
  for (std::size_t at = 0, tap = 0; at < output_end; at += channels, tap += 2) {
    const std::size_t left = across.sources[tap] * channels;
    const std::size_t right = across.sources[tap + 1] * channels;
    const auto blend = [&](auto used) INGOT_LAMBDA {
      const auto column = [&](std::size_t from) INGOT_LAMBDA {
        return multiply_add(load(lower + from, used), lower_weight,
                            load(upper + from, used) * upper_weight);
      };
      store(to + at,
            multiply_add(column(right), Floats(across.weights[tap + 1]),
                         column(left) * Floats(across.weights[tap])),
            used);
    };
    if (std::max(left, right) + lanes <= input_end && at + lanes <= output_end) {
      blend(AllLanes{});
    } else {
      blend(static_cast<std::uint32_t>(channels));
    }
  }
}

/// Takes the source rows two at a time, into the output. With `fixed_taps`, the loop over a pixel's
/// columns unrolls.
template <std::size_t fixed_taps>
void resize_weighted(const Image& input, const Image& output, const Samples& down,
                     const Samples& across, std::uint32_t y) {
  const std::size_t taps = fixed_taps == 0 ? across.taps : fixed_taps;
  const std::size_t input_step = input.pixel_stride;
  for (std::size_t tap_y = 0; tap_y < down.taps; tap_y += 2) {
    const std::size_t upper = y * down.taps + tap_y;
    const bool has_lower = tap_y + 1 < down.taps;
    const float* upper_row = input.row<float>(down.sources[upper]);
    const float* lower_row = has_lower ? input.row<float>(down.sources[upper + 1]) : upper_row;
    const Floats upper_weight(down.weights[upper]);
    const Floats lower_weight(has_lower ? down.weights[upper + 1] : 0.0F);
    auto* row = output.row<float>(y);
    for (std::size_t x = 0; x < output.width; ++x) {
      float* to = row + x * output.pixel_stride;
      for_each_vector(output.channels, [&](std::size_t channel, auto used) INGOT_LAMBDA {
        Floats sum = tap_y == 0 ? Floats(0.0F) : load(to + channel, used);
        for (std::size_t tap = 0; tap < taps; ++tap) {
          const std::size_t at = across.sources[x * taps + tap] * input_step + channel;
          const Floats column = multiply_add(load(lower_row + at, used), lower_weight,
                                             load(upper_row + at, used) * upper_weight);
          sum = multiply_add(column, Floats(across.weights[x * taps + tap]), sum);
        }
        store(to + channel, sum, used);
      });
    }
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
