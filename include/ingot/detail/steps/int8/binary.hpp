#pragma once

#include "ingot/detail/kernels/portable/int8_binary.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int8Binary> : StepDefaults {
  static bool check(const Operands& operands) {
    using Function = schema::BinaryFunction;
    const auto& binary = operands.parameters<schema::Int8Binary>();
    return is_elementwise(operands, 2) && operands.all(is_int8) && is_sound(*binary.requantise()) &&
           (binary.function() == Function::Add || binary.function() == Function::Multiply ||
            binary.function() == Function::PRelu);
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const auto& binary = context.parameters<schema::Int8Binary>();
    return for_each_runs(context, rows,
                         [&](const Runs& runs) { combine_int8<variants>(runs, binary); });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
