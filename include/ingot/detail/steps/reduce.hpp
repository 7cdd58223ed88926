#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/reduce.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Reduce> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(1, 1)) {
      return false;
    }
    const auto& reduce = operands.parameters<schema::Reduce>();
    const schema::Operand& input = operands.input(0);
    const auto last = reduce.cumulative() ? schema::Reduction::Maximum : schema::Reduction::MAX;
    return reduce.reduction() <= last && has_arithmetic(input.type()) &&
           operands.output().type() ==
               (finds_index(reduce.reduction()) ? Type::Int64 : input.type()) &&
           has_shape(operands.output(), input.height(), reduce.cumulative() ? input.width() : 1,
                     input.channels());
  }

  static bool run(const StepContext& context, Range rows) {
    const schema::Reduction reduction = context.parameters<schema::Reduce>().reduction();
    const bool is_cumulative = context.parameters<schema::Reduce>().cumulative();
    const Image input = context.input(0);
    const Image output = context.output();
    const std::size_t element = size_of(input.type);
    const std::size_t output_element = size_of(output.type);
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      if (input.type == Type::Float32 &&
          reduce_floats(reduction, is_cumulative, input, output, y)) {
        continue;
      }
      for (std::size_t channel = 0; channel < input.channels; ++channel) {
        const Line from{input.row<std::byte>(y) + channel * element, input.pixel_stride * element};
        const Line to{output.row<std::byte>(y) + channel * output_element,
                      is_cumulative ? output.pixel_stride * output_element : 0};
        if (finds_index(reduction)) {
          write_as(to[0], find_extreme(reduction, from, input.width, input.type));
        } else {
          merge_line(reduction, from, to, input.width, input.type);
        }
      }
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
