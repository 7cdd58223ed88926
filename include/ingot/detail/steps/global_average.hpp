#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/floats.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::GlobalAverage> : StepDefaults {
  static bool check(const Operands& operands) {
    return operands.has(1, 1) && operands.all(is_float32) &&
           has_shape(operands.output(), 1, 1, operands.input(0).channels());
  }

  static bool run(const StepContext& context, Range rows) {
    const Image input = context.input(0);
    auto* means = context.output().row<float>(0);
    const std::size_t stride = input.pixel_stride;
    const Floats count(static_cast<float>(input.height) * static_cast<float>(input.width));
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      const float* row = input.row<float>(y);
      for_each_vector(input.channels, [&](std::size_t channel, auto used) INGOT_LAMBDA {
        Floats even(0.0F);
        Floats odd = input.width % 2 == 0 ? even : load(row + channel, used);
        for (std::size_t x = input.width % 2; x < input.width; x += 2) {
          even += load(row + x * stride + channel, used);
          odd += load(row + (x + 1) * stride + channel, used);
        }
        const Floats sum = y == 0 ? even + odd : even + odd + load(means + channel, used);
        store(means + channel, y + 1 == input.height ? divide(sum, count) : sum, used);
      });
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
