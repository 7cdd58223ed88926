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

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const schema::Reduction reduction = context.parameters<schema::Reduce>().reduction();
    const bool is_cumulative = context.parameters<schema::Reduce>().cumulative();
    const Image input = context.input(0);
    const Image output = context.output();
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      with_function<variants>(
          reduction, input.type,
          [&](auto known) {
            if (!reduce_floats(known, is_cumulative, input, output, y)) {
              reduce_singly(known, is_cumulative, Type::Float32, input, output, y);
            }
          },
          [&](auto known) {
            // This tells the compiler that it needs no arithmetic of floats.
            trap_unless(input.type != Type::Float32);
            reduce_singly(known, is_cumulative, input.type, input, output, y);
          });
    }
    return true;
  }

 private:
  static void reduce_singly(schema::Reduction reduction, bool is_cumulative, Type type,
                            const Image& input, const Image& output, std::uint32_t y) {
    const std::size_t element = size_of(type);
    const std::size_t output_element = size_of(output.type);
    for (std::size_t channel = 0; channel < input.channels; ++channel) {
      const Line from{input.row<std::byte>(y) + channel * element, input.pixel_stride * element};
      const Line to{output.row<std::byte>(y) + channel * output_element,
                    is_cumulative ? output.pixel_stride * output_element : 0};
      if (finds_index(reduction)) {
        write_as(to[0], find_extreme(reduction, from, input.width, type));
      } else {
        merge_line(reduction, from, to, input.width, type);
      }
    }
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
