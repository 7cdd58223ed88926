#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/fitting.hpp"

namespace ingot::INGOT_DETAIL {

/// Turns the blends of so many pixels into colours, along a row of the canvas. A pixel's components
/// lie `apart`.
template <std::size_t apart>
INGOT_INLINE void paint_pixels(const Fitting& job, const Canvas& canvas, const std::int16_t* first,
                               std::size_t pixels, std::uint8_t* to) {
  const YuvFactors factors = yuv_factors(job.format);
  const bool has_yuv = is_yuv(job.format.pixels);
  const std::int16_t* const end = first + pixels;
  const std::size_t next = job.components() == 1 ? 0 : apart;
  if (job.channels == 1) {
    for (; first != end; ++first) {
      *to++ = has_yuv     ? grey_of_luma(factors, *first)
              : next == 0 ? byte_of_blend(*first)
                          : grey_of_rgb(*first, first[next], first[2 * next]);
    }
    return;
  }
  const auto store = [&](auto colour_of) INGOT_LAMBDA {
    const auto stride = static_cast<std::ptrdiff_t>(std::max<std::size_t>(canvas.plane_stride, 1));
    const std::ptrdiff_t to_blue = canvas.is_reversed ? -stride : stride;
    const std::size_t pixel_stride = canvas.image.pixel_stride;
    for (std::uint8_t* green = to + stride;; green += pixel_stride) {
      const Rgb colour = colour_of(first);
      green[-to_blue] = colour.red;
      green[0] = colour.green;
      green[to_blue] = colour.blue;
      if (++first == end) {
        break;
      }
    }
  };
  if (has_yuv) {
    store([&](const std::int16_t* y)
              INGOT_LAMBDA { return rgb_of_yuv(factors, *y, y[apart], y[2 * apart]); });
  } else {
    store([&](const std::int16_t* red) INGOT_LAMBDA {
      return Rgb{byte_of_blend(*red), byte_of_blend(red[next]), byte_of_blend(red[2 * next])};
    });
  }
}

}  // namespace ingot::INGOT_DETAIL
