#pragma once

#include "ingot/detail/kernels/portable/int16_elementwise.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16Binary> : StepDefaults {
  static bool check(const Operands& operands) {
    using Function = schema::BinaryFunction;
    const auto& binary = operands.parameters<schema::Int16Binary>();
    const Function function = binary.function();
    return is_elementwise(operands, 2) && operands.all(is_int8_or_int16) &&
           is_sound(*binary.requantise(), operands.output().type()) &&
           (function == Function::Add || function == Function::Multiply ||
            function == Function::PRelu || function == Function::Minimum ||
            function == Function::Maximum);
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const auto& binary = context.parameters<schema::Int16Binary>();
    return for_each_runs(context, rows,
                         [&](const Runs& runs) { combine_runs<variants>(runs, binary); });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
