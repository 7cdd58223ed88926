#pragma once

#include <cstdint>

#include "ingot/kernels/int8/pool.hpp"
#include "ingot/steps/resize.hpp"

namespace ingot::detail {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int8Resize> : SamplingStep<schema::Int8Resize> {
  static bool check(const Operands& operands) {
    const schema::Averaging* averaging = operands.parameters<schema::Int8Resize>().averaging();
    return has_sound_tables(operands, averaging != nullptr) && operands.all(is_int8) &&
           (averaging == nullptr || is_sound(averaging->rescale()));
  }

  static bool run(const Call& call, Range rows) {
    const auto& resize = call.parameters<schema::Int8Resize>();
    const Image input = call.input(0);
    const Image output = call.output();
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      if (resize.averaging() == nullptr) {
        resize_nearest(input, output, resize.y()->sources()->Get(y), resize.x()->sources()->data(),
                       y);
      } else {
        blend_row(input, output, resize, y);
      }
    }
    return true;
  }

 private:
  static void blend_row(const Image& input, const Image& output, const schema::Int8Resize& resize,
                        std::uint32_t y) {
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
};

}  // namespace INGOT_ISA
}  // namespace ingot::detail
