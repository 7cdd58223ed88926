#pragma once

#include <cstdint>

#include "ingot/detail/kernels/portable/int16_resize.hpp"
#include "ingot/detail/steps/resize.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16Resize> : SamplingStep<schema::Int16Resize> {
  static bool check(const Operands& operands) {
    const schema::Scaling* scaling = operands.parameters<schema::Int16Resize>().scaling();
    return has_sound_tables(operands, scaling != nullptr) &&
           (scaling == nullptr ? operands.all(is_int16)
                               : operands.all(is_int8_or_int16) &&
                                     is_sound(scaling->requantise(), operands.output().type()));
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& resize = context.parameters<schema::Int16Resize>();
    const Image input = context.input(0);
    const Image output = context.output();
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      if (resize.scaling() == nullptr) {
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
