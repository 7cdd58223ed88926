#pragma once

#include "ingot/detail/kernels/portable/int16_elementwise.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16HardSwish> : StepDefaults {
  static bool check(const Operands& operands) {
    return is_elementwise(operands, 2) && same_shape(operands.input(0), operands.output()) &&
           is_int8_or_int16(operands.input(0)) && operands.input(1).type() == Type::Int32 &&
           is_sound(operands.parameters<schema::Int16HardSwish>().scaling()->requantise(),
                    operands.output().type());
  }

  static bool run(const StepContext& context, Range rows) {
    const schema::Scaling& scaling = *context.parameters<schema::Int16HardSwish>().scaling();
    return for_each_runs(context, rows, [&](const Runs& runs) { hard_swish_runs(runs, scaling); });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
