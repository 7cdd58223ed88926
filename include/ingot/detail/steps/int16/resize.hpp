#pragma once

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
    return resize_integers(context, rows,
                           context.parameters<schema::Int16Resize>().scaling() != nullptr);
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
