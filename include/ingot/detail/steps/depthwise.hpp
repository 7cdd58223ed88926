#pragma once

#include <cstdint>

#include "ingot/detail/kernels/portable/float_conv.hpp"
#include "ingot/detail/kernels/simd/depthwise.hpp"
#include "ingot/detail/kernels/tuned.hpp"
#include "ingot/detail/steps/filters.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Depthwise> : PackedStep<FloatFamily, schema::Depthwise> {
  static bool check(const Operands& operands) {
    const std::uint32_t taps = tap_count(*operands.parameters<schema::Depthwise>().window());
    return operands.has(2, 3) && is_float32(operands.input(0)) &&
           operands.input(0).channels() == operands.output().channels() &&
           has_sound_filters<schema::Depthwise>(operands, 1, taps);
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const std::uint32_t taps = tap_count(*context.parameters<schema::Depthwise>().window());
    const Convolution job = convolution_of<schema::Depthwise>(context, context.input(0), taps);
    runs_tuned<variants>(context.step) ? depthwise_within<variants>(job, rows)
                                       : depthwise_portably(job, rows);
    return true;
  }

 private:
  /// Only the scalar kernels are pruned.
  template <Variants variants>
  INGOT_INLINE static void depthwise_within(const Convolution& job, Range rows) {
    if constexpr (lanes > 1) {
      depthwise(FloatFamily(), job, rows);
    } else {
      depthwise<variants>(AnyFamily(), job, rows);
    }
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
