#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/portable/int16_lanes.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// The taps of one output along one axis.
struct WholeTaps {
  WholeTaps(const schema::Int8Sampling& axis, std::uint32_t outputs, std::uint32_t output)
      : count(axis.sources()->size() / outputs),
        sources(axis.sources()->data() + output * count),
        weights(axis.weights()->data() + output * count) {}

  void advance() {
    sources += count;
    weights += count;
  }

  std::size_t count;
  const std::uint32_t* sources;
  const std::int16_t* weights;
};

/// Adds what one sampled row contributes to the channels from `index` on.
template <class Lanes, std::size_t size>
INGOT_INLINE void add_sampled_row(typename Lanes::Words (&sums)[size], Integers row,
                                  std::size_t index, std::size_t pixel_stride, Sum zero_point,
                                  const WholeTaps& across, std::int32_t row_weight) {
  // `upper_product` takes no negative factor, so the weights along x take its sign.
  const std::int32_t sign = row_weight < 0 ? -1 : 1;
  typename Lanes::Words along[size] = {};
  for (std::size_t tap = 0; tap < across.count; ++tap) {
    typename Lanes::Words pixel[size];
    load_lanes<Lanes>(pixel, row, across.sources[tap] * pixel_stride + index);
    INGOT_UNROLL
    for (std::size_t vector = 0; vector < size; ++vector) {
      along[vector] += (pixel[vector] - zero_point) * times(sign, across.weights[tap]);
    }
  }
  const auto factor = Lanes::repeat(static_cast<std::int32_t>(times(sign * row_weight, 1 << 16)));
  INGOT_UNROLL
  for (std::size_t vector = 0; vector < size; ++vector) {
    sums[vector] += Lanes::upper_product(along[vector], factor);
  }
}

inline void blend_row(const Image input, const Image output, const schema::Int16Resize& resize,
                      std::uint32_t y) {
  const schema::Scaling& scaling = *resize.scaling();
  const auto zero_point = static_cast<Sum>(scaling.input_zero_point());
  const WholeTaps down(*resize.y(), output.height, y);
  with_lanes(output.channels, [&](auto kind) INGOT_LAMBDA {
    using Lanes = decltype(kind);
    const typename Lanes::Writer write(scaling.requantise(), scaling.multiplier());
    WholeTaps across(*resize.x(), output.width, 0);
    for (std::uint32_t x = 0; x < output.width; ++x, across.advance()) {
      produce_run<Lanes>(
          {output, y, x}, output.channels, write, [&](auto& sums, std::size_t index) INGOT_LAMBDA {
            fill_lanes<Lanes>(sums, 0);
            for (std::size_t tap = 0; tap < down.count; ++tap) {
              add_sampled_row<Lanes>(sums, {input, down.sources[tap], 0}, index, input.pixel_stride,
                                     zero_point, across, down.weights[tap]);
            }
          });
    }
  });
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
