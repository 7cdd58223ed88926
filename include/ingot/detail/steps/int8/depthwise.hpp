#pragma once

#include <cstdint>

#include "ingot/detail/steps/int8/filters.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int8Depthwise> : PackedStep<Int8Family, schema::Int8Depthwise> {
  static bool check(const Operands& operands) {
    const auto& conv = operands.parameters<schema::Int8Depthwise>();
    return operands.has(2, 2) && is_int8(operands.input(0)) && is_int8(operands.output()) &&
           operands.input(0).channels() == operands.output().channels() &&
           is_sound(*conv.requantise()) &&
           has_sound_panels(operands, *conv.window(), *conv.packing(), conv.border()->size(), 1,
                            tap_count(*conv.window()));
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const Int8Convolution job = int8_convolution_of<schema::Int8Depthwise>(context, 1);
    runs_tuned<variants>(context.step)
        ? convolve_depthwise(Pruned<Int8Family, variants>(), job, rows)
        : depthwise_portably(job, rows);
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
