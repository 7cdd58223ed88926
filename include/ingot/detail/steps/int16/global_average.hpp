#pragma once

#include <algorithm>
#include <cstdint>

#include "ingot/detail/kernels/portable/int16_pool.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16GlobalAverage> : StepDefaults {
  static bool check(const Operands& operands) {
    return operands.has(1, 1, 2) && is_int8_or_int16(operands.input(0)) &&
           has_shape(operands.output(0), 1, 1, operands.input(0).channels()) &&
           is_array(operands.output(1), Type::Int32, operands.input(0).channels()) &&
           is_sound(operands.parameters<schema::Int16GlobalAverage>().scaling()->requantise(),
                    operands.output(0).type());
  }

  static bool run(const StepContext& context, Range rows) {
    const schema::Scaling& scaling = *context.parameters<schema::Int16GlobalAverage>().scaling();
    const Image input = context.input(0);
    auto* sums = context.output(1).row<Sum>(0);
    if (rows.begin == 0) {
      const Sum pixels = input.height * input.width;
      std::fill_n(sums, input.channels, 0 - pixels * static_cast<Sum>(scaling.input_zero_point()));
    }
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      add_row(input, y, sums);
    }
    if (rows.end == input.height) {
      requantise_pixel(sums, scaling, context.output(0));
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
