#pragma once

// Int8 resizing with two taps each way.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/image.hpp"
#include "ingot/detail/kernels/simd/int8_lanes.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

inline bool blend_vectors(AnyInt8 /*family*/, const Image& input, const Image& output,
                          const schema::Int8Resize& resize, std::uint32_t y) {
  if (resize.y()->sources()->size() / output.height != 2 ||
      resize.x()->sources()->size() / output.width != 2 || output.channels < lanes) {
    return false;
  }
  const schema::Averaging& averaging = *resize.averaging();
  const VectorRequantiser requantiser(averaging.requantise());
  const Words multipliers = repeated(averaging.multiplier());
  const auto zero_point = static_cast<Sum>(averaging.input_zero_point());
  const auto* upper = input.row<std::int8_t>(resize.y()->sources()->Get(2 * y));
  const auto* lower = input.row<std::int8_t>(resize.y()->sources()->Get(2 * y + 1));
  const auto upper_weight = static_cast<Sum>(resize.y()->weights()->Get(2 * y));
  const auto lower_weight = static_cast<Sum>(resize.y()->weights()->Get(2 * y + 1));
  const Sum correction = zero_point * (upper_weight + lower_weight);
  const std::uint32_t* sources = resize.x()->sources()->data();
  const std::int16_t* weights = resize.x()->weights()->data();
  const std::size_t channels = output.channels;
  const std::size_t input_step = input.pixel_stride;
  const std::size_t output_step = output.pixel_stride;
  auto* pixels = output.row<std::int8_t>(y);
  for (std::size_t x = 0, width = output.width; x < width; ++x) {
    for (std::size_t next = 0; next < channels; next += lanes) {
      // The last vector overlaps the one before.
      const std::size_t channel = std::min(next, channels - lanes);
      const auto column = [&](std::size_t tap) INGOT_LAMBDA {
        const std::size_t at = sources[tap] * input_step + channel;
        return (widen(upper + at) * upper_weight + widen(lower + at) * lower_weight - correction) *
               static_cast<Sum>(weights[tap]);
      };
      Words sums[] = {column(2 * x) + column(2 * x + 1)};
      const auto bytes =
          requantiser.bytes(sums, [&](std::size_t /*index*/) INGOT_LAMBDA { return multipliers; });
      store_pixels<1, 1>(pixels + x * output_step + channel, lanes, lanes, bytes[0]);
    }
  }
  return true;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
