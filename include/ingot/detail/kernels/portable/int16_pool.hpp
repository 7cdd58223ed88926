#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/format/window.hpp"
#include "ingot/detail/kernels/portable/int16_lanes.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Adds the channels from `index` on of so many pixels, which are `step` elements apart.
template <class Lanes, std::size_t size>
INGOT_INLINE void add_pixels(typename Lanes::Words (&sums)[size], Integers first, std::size_t index,
                             std::size_t pixels, std::size_t step) {
  first.at(index, [&](const auto* channels) INGOT_LAMBDA {
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      INGOT_UNROLL
      for (std::size_t vector = 0; vector < size; ++vector) {
        sums[vector] += Lanes::load(channels + pixel * step + vector * Lanes::count);
      }
    }
  });
}

/// Adds each channel of every pixel of row `y` to its sum.
inline void add_row(const Image input, std::uint32_t y, Sum* sums) {
  with_lanes(input.channels, [&](auto kind) INGOT_LAMBDA {
    using Lanes = decltype(kind);
    const Integers row(input, y, 0);
    for_each_group<Lanes>(
        input.channels,
        [&](auto& words, std::size_t index) INGOT_LAMBDA {
          load_lanes<Lanes>(words, reinterpret_cast<const std::int32_t*>(sums) + index);
          add_pixels<Lanes>(words, row, index, input.width, input.pixel_stride);
        },
        [&](auto& words, std::size_t index) INGOT_LAMBDA {
          INGOT_UNROLL
          for (std::size_t vector = 0; vector < vectors_in<decltype(words)>; ++vector) {
            Lanes::store(sums + index + vector * Lanes::count, words[vector]);
          }
        });
  });
}

inline void requantise_pixel(const Sum* sums, const schema::Scaling& scaling, const Image& output) {
  with_lanes(output.channels, [&](auto kind) INGOT_LAMBDA {
    using Lanes = decltype(kind);
    produce_run<Lanes>(
        {output, 0, 0}, output.channels, {scaling.requantise(), scaling.multiplier()},
        [&](auto& words, std::size_t index) INGOT_LAMBDA {
          load_lanes<Lanes>(words, reinterpret_cast<const std::int32_t*>(sums) + index);
        });
  });
}

inline void pool_sums(const Image input, const Image output, const schema::Int16Pool& pool,
                      std::uint32_t y) {
  const schema::Window window = *pool.window();
  const schema::Scaling scaling = *pool.scaling();
  const bool divides = pool.pooling() == schema::Pooling::Average;
  const Range down = taps_inside(window.y(), y, input.height);
  with_lanes(output.channels, [&](auto kind) INGOT_LAMBDA {
    using Lanes = decltype(kind);
    for (std::uint32_t x = 0; x < output.width; ++x) {
      const Range across = taps_inside(window.x(), x, input.width);
      const std::uint32_t taps = down.size() * across.size();
      const std::uint32_t multiplier = divide_up(static_cast<std::uint32_t>(scaling.multiplier()),
                                                 divides && taps != 0 ? taps : 1);
      const auto compute = [&](auto& sums, std::size_t index) INGOT_LAMBDA {
        fill_lanes<Lanes>(sums, static_cast<std::int32_t>(
                                    0 - taps * static_cast<Sum>(scaling.input_zero_point())));
        for (std::uint32_t tap = down.begin; tap < down.end && !across.empty(); ++tap) {
          add_pixels<Lanes>(
              sums, {input, position(window.y(), y, tap), position(window.x(), x, across.begin)},
              index, across.size(), std::size_t{window.x().dilation()} * input.pixel_stride);
        }
      };
      produce_run<Lanes>({output, y, x}, output.channels,
                         {scaling.requantise(), static_cast<std::int32_t>(multiplier)}, compute);
    }
  });
}

inline void pool_largest_int16(const Image& input, const Image& output,
                               const schema::Window& window, std::uint32_t y) {
  const Range down = taps_inside(window.y(), y, input.height);
  const Range done = pool_largest_int16_vectors(Int8Family(), input, output, window, y);
  const auto skipping_done = [&](std::uint32_t x) { return x == done.begin ? done.end : x; };
  for (std::uint32_t x = skipping_done(0); x < output.width; x = skipping_done(x + 1)) {
    const Range across = taps_inside(window.x(), x, input.width);
    auto* largest = output.pixel<std::int16_t>(y, x);
    std::fill_n(largest, output.channels, INT16_MIN);
    for (std::uint32_t tap_y = down.begin; tap_y < down.end; ++tap_y) {
      for (std::uint32_t tap_x = across.begin; tap_x < across.end; ++tap_x) {
        const auto* tap = input.pixel<std::int16_t>(position(window.y(), y, tap_y),
                                                    position(window.x(), x, tap_x));
        for (std::size_t channel = 0; channel < output.channels; ++channel) {
          largest[channel] = std::max(largest[channel], tap[channel]);
        }
      }
    }
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
