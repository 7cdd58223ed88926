#pragma once

#include <cstdint>

#include "ingot/detail/steps/int8/filters.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int8Conv> : PackedStep<Int8Family, schema::Int8Conv> {
  static bool check(const Operands& operands) {
    const auto& conv = operands.parameters<schema::Int8Conv>();
    if (!operands.has(2, 2) || conv.groups() == 0) {
      return false;
    }
    const schema::Operand& output = operands.output();
    const std::uint32_t channels = operands.input(0).channels();
    const std::uint32_t depth =
        checked_product({tap_count(*conv.window()), channels / conv.groups()});
    return is_bytes(operands.input(0)) &&
           (conv.requantise() == nullptr ? output.type() == Type::Int32
                                         : is_int8(output) && is_sound(*conv.requantise())) &&
           channels % conv.groups() == 0 && output.channels() % conv.groups() == 0 &&
           (!conv.paired_bias() || conv.packing()->depth_group() % 2 == 0) &&
           has_sound_panels(operands, *conv.window(), *conv.packing(), conv.border()->size(),
                            conv.groups(), depth);
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const auto& conv = context.parameters<schema::Int8Conv>();
    Int8Convolution job = int8_convolution_of<schema::Int8Conv>(context, conv.groups());
    job.is_pointwise =
        !has_any(variants, variant::windowed) || catalogue::is_pointwise(conv, context.step);
    job.is_symmetric = conv.symmetric();
    job.has_paired_bias = conv.paired_bias();
    runs_tuned<variants>(context.step) ? convolve(Pruned<Int8Family, variants>(), job, rows)
                                       : convolve_portably(job, rows);
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
