#pragma once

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
    return resize_integers(context, rows,
                           context.parameters<schema::Int8Resize>().averaging() != nullptr);
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
