#pragma once

#include <cstdint>

#include "ingot/detail/kernels/portable/int8_resize.hpp"
#include "ingot/detail/steps/resize.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int8Resize> : SamplingStep<schema::Int8Resize> {
  static bool check(const Operands& operands) {
    const schema::Averaging* averaging = operands.parameters<schema::Int8Resize>().averaging();
    return has_sound_tables(operands, averaging != nullptr) && operands.all(is_int8) &&
           (averaging == nullptr || is_sound(averaging->requantise()));
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& resize = context.parameters<schema::Int8Resize>();
    const Image input = context.input(0);
    const Image output = context.output();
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
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
