#pragma once

#include <cstdint>

#include "ingot/detail/steps/int16/filters.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16Conv> : PackedStep<Int16Family, schema::Int16Conv> {
  static bool check(const Operands& operands) {
    const auto& conv = operands.parameters<schema::Int16Conv>();
    if (!operands.has(2, 2) || conv.groups() == 0) {
      return false;
    }
    const schema::Operand& input = operands.input(0);
    const schema::Operand& output = operands.output();
    const std::uint32_t depth =
        checked_product({tap_count(*conv.window()), input.channels() / conv.groups()});
    return (is_bytes(input) || is_int16(input)) &&
           (conv.requantise() == nullptr ? output.type() == Type::Int32
                                         : is_sound(*conv.requantise(), output.type())) &&
           input.channels() % conv.groups() == 0 && output.channels() % conv.groups() == 0 &&
           has_sound_int16_panels<schema::Int16Conv>(operands, conv.groups(), depth);
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const auto& conv = context.parameters<schema::Int16Conv>();
    const Int16Convolution job = int16_convolution_of<schema::Int16Conv>(
        context, conv.groups(),
        is_pointwise(*conv.window(), first_input(context.step), first_output(context.step)));
    runs_tuned<variants>(context.step) ? convolve(Int16Family(), job, rows)
                                       : convolve_portably(job, rows);
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
