#pragma once

#include <cstdint>

#include "ingot/detail/kernels/portable/int8_pool.hpp"
#include "ingot/detail/kernels/tuned.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

inline void blend_row(const Image& input, const Image& output, const schema::Int8Resize& resize,
                      std::uint32_t y) {
  if (blend_vectors(Int8Family(), input, output, resize, y)) {
    return;
  }
  const schema::Averaging& averaging = *resize.averaging();
  const auto& sources_y = *resize.y()->sources();
  const auto& sources_x = *resize.x()->sources();
  const auto& weights_y = *resize.y()->weights();
  const auto& weights_x = *resize.x()->weights();
  const std::uint32_t taps_y = sources_y.size() / output.height;
  const std::uint32_t taps_x = sources_x.size() / output.width;
  for (std::uint32_t x = 0; x < output.width; ++x) {
    blend_pixels(output.channels, averaging, averaging.multiplier(),
                 output.pixel<std::int8_t>(y, x), [&](auto add) {
                   for (std::uint32_t down = y * taps_y; down < (y + 1) * taps_y; ++down) {
                     for (std::uint32_t tap = x * taps_x; tap < (x + 1) * taps_x; ++tap) {
                       add(input.pixel<std::int8_t>(sources_y[down], sources_x[tap]),
                           weights_y[down] * weights_x[tap]);
                     }
                   }
                 });
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
