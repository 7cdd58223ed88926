#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/image.hpp"
#include "ingot/detail/format/requantise.hpp"
#include "ingot/detail/kernels/tuned.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <class Integer>
void quantise_run(const float* input, std::size_t count, float scale, std::int32_t zero_point,
                  Integer* output) {
  std::size_t index = quantise_vectors(Int8Family(), input, count, scale, zero_point, output);
  for (; index < count; ++index) {
    output[index] = quantise<Integer>(input[index], scale, zero_point);
  }
}

/// One row of an image whose planes lie one below the other.
inline void quantise_planes(const Image& planes, std::uint32_t y, float scale,
                            std::int32_t zero_point, const Image& output) {
  const auto row = [&](std::uint32_t plane) {
    return planes.row<float>(plane * output.height + y);
  };
  auto* pixels = output.row<std::int8_t>(y);
  const std::size_t width = output.width;
  const std::size_t step = output.pixel_stride;
  std::size_t done = 0;
  if (output.channels == 3 && step == 3) {
    done = quantise_colours(Int8Family(), row(0), row(1), row(2), width, scale, zero_point, pixels);
  }
  for (std::uint32_t plane = 0; plane < output.channels; ++plane) {
    const float* input = row(plane);
    for (std::size_t x = done; x < width; ++x) {
      pixels[x * step + plane] = quantise(input[x], scale, zero_point);
    }
  }
}

template <class Integer>
void dequantise_run(const Integer* input, std::size_t count, float scale, std::int32_t zero_point,
                    float* output) {
  std::size_t index = dequantise_vectors(Int8Family(), input, count, scale, zero_point, output);
  for (; index < count; ++index) {
    output[index] = static_cast<float>(input[index] - zero_point) * scale;
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
