#pragma once

#include "ingot/detail/steps/int16/filters.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16Depthwise> : PackedStep<Int16Family, schema::Int16Depthwise> {
  static bool check(const Operands& operands) {
    const auto& conv = operands.parameters<schema::Int16Depthwise>();
    return operands.has(2, 2) && is_int8_or_int16(operands.input(0)) &&
           operands.input(0).channels() == operands.output().channels() &&
           is_sound(*conv.requantise(), operands.output().type()) &&
           has_sound_int16_panels<schema::Int16Depthwise>(operands, 1, tap_count(*conv.window())) &&
           spares_scratch(operands);
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const Int16Convolution job = int16_convolution_of<schema::Int16Depthwise>(context, 1, false);
    runs_tuned<variants>(context.step) ? convolve_depthwise(Int16Family(), job, rows)
                                       : depthwise_portably(job, rows);
    return true;
  }

 private:
  /// The scratch holds addresses, which no result may overwrite.
  static bool spares_scratch(const Operands& operands) {
    const schema::Scratch* scratch = operands.step.scratch();
    const schema::Operand& output = operands.output();
    return scratch == nullptr || output.offset() + bytes_spanned(output) <= scratch->offset() ||
           output.offset() >= scratch->offset() + scratch->bytes() * operands.plan.threads();
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
