#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/math.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Normalise> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(1, 3) || !operands.all(is_float32)) {
      return false;
    }
    for (std::uint32_t index = 1; index < operands.input_count(); ++index) {
      if (!has_shape(operands.input(index), 1, 1, operands.output().channels())) {
        return false;
      }
    }
    return same_shape(operands.input(0), operands.output());
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& normalise = context.parameters<schema::Normalise>();
    const Image input = context.input(0);
    const Image output = context.output();
    const float* scale = context.input(1).row<float>(0);
    const float* bias = context.input(2).row<float>(0);
    const auto count = static_cast<float>(input.channels);
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::uint32_t x = 0; x < input.width; ++x) {
        const float* from = input.pixel<float>(y, x);
        auto* to = output.pixel<float>(y, x);
        const Floats mean(normalise.centre() ? quotient(sum_of(from, input.channels), count) : 0);
        const float squares = sum_of(from, input.channels,
                                     [&](Floats value) { return (value - mean) * (value - mean); });
        const Floats gain(quotient(1.0F, std::sqrt(squares / count + normalise.epsilon())));
        for_each_vector(input.channels, [&](std::size_t channel, auto used) INGOT_LAMBDA {
          Floats value = (load(from + channel, used) - mean) * gain;
          value = scale == nullptr ? value : value * load(scale + channel, used);
          store(to + channel, bias == nullptr ? value : value + load(bias + channel, used), used);
        });
      }
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
