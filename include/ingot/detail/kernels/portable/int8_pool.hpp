#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/format/requantise.hpp"
#include "ingot/detail/format/window.hpp"
#include "ingot/detail/kernels/tuned.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

inline void keep_larger(const std::int8_t* from, std::size_t count, std::int8_t* largest) {
  for (std::size_t index = 0; index < count; ++index) {
    largest[index] = std::max(largest[index], from[index]);
  }
}

/// Adds `weight` times each value, less the zero point, to its sum.
inline void add_weighted(const std::int8_t* from, std::size_t count, std::int32_t zero_point,
                         std::int32_t weight, Sum* sums) {
  const Sum correction = times(zero_point, weight);
  std::size_t index =
      add_weighted_vectors(Int8Family(), from, count, static_cast<Sum>(weight), correction, sums);
  for (; index < count; ++index) {
    sums[index] += times(from[index], weight) - correction;
  }
}

inline void requantise_sums(const Sum* sums, std::size_t count, std::int32_t multiplier,
                            const schema::Requantise& rule, std::int8_t* output) {
  const Requantiser requantise(rule);
  std::size_t index = requantise_sum_vectors(Int8Family(), sums, count, multiplier, rule, output);
  for (; index < count; ++index) {
    output[index] = requantise(sums[index], multiplier);
  }
}

/// Computes one pixel as a weighted sum of others. `for_each_tap(add)` calls `add(pixel, weight)`.
template <class ForEachTap>
void blend_pixels(std::size_t channels, const schema::Averaging& averaging, std::int32_t multiplier,
                  std::int8_t* output, ForEachTap for_each_tap) {
  constexpr std::size_t most = 64;
  for (std::size_t first = 0; first < channels; first += most) {
    const std::size_t count = std::min(most, channels - first);
    Sum sums[most] = {};
    for_each_tap([&](const std::int8_t* pixel, std::int32_t weight) {
      add_weighted(pixel + first, count, averaging.input_zero_point(), weight, sums);
    });
    requantise_sums(sums, count, multiplier, averaging.requantise(), output + first);
  }
}

template <Variants variants>
void pool_int8(const Image& input, const Image& output, const schema::Int8Pool& pool,
               std::uint32_t y) {
  const schema::Window& window = *pool.window();
  const Range taps_y = taps_inside(window.y(), y, input.height);
  const bool is_maximum = is_one_of<variants, schema::Pooling::Maximum>(pool.pooling());
  const Range done =
      is_maximum ? pool_largest_vectors(Int8Family(), input, output, window, y) : Range();
  const auto skipping_done = [&](std::uint32_t x) { return x == done.begin ? done.end : x; };
  for (std::uint32_t x = skipping_done(0); x < output.width; x = skipping_done(x + 1)) {
    const Range taps_x = taps_inside(window.x(), x, input.width);
    const auto for_each_tap = [&](auto take) {
      for (std::uint32_t tap_y = taps_y.begin; tap_y < taps_y.end; ++tap_y) {
        const auto* row = input.row<std::int8_t>(position(window.y(), y, tap_y));
        for (std::uint32_t tap_x = taps_x.begin; tap_x < taps_x.end; ++tap_x) {
          take(row + std::size_t{position(window.x(), x, tap_x)} * input.pixel_stride, 1);
        }
      }
    };
    auto* pixel = output.pixel<std::int8_t>(y, x);
    if (is_maximum) {
      std::fill_n(pixel, output.channels, INT8_MIN);
      for_each_tap([&](const std::int8_t* tap, std::int32_t /*weight*/) {
        keep_larger(tap, output.channels, pixel);
      });
      continue;
    }
    const std::uint32_t taps = pool.pooling() == schema::Pooling::Average
                                   ? std::max(taps_y.size() * taps_x.size(), std::uint32_t{1})
                                   : tap_count(window);
    const auto multiplier = static_cast<std::uint32_t>(pool.averaging()->multiplier());
    blend_pixels(output.channels, *pool.averaging(),
                 static_cast<std::int32_t>((multiplier + taps - 1) / taps), pixel, for_each_tap);
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
