#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/reduce.hpp"
#include "ingot/detail/steps/counted/count.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::CountedReduce> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(2, 2) || !operands.all(is_counted)) {
      return false;
    }
    const auto& reduce = operands.parameters<schema::CountedReduce>();
    const schema::Operand& input = operands.input(0);
    const auto last = reduce.cumulative() ? schema::Reduction::Maximum : schema::Reduction::MAX;
    return reduce.reduction() <= last && has_arithmetic(input.type()) &&
           is_count(operands.input(1)) &&
           operands.output().type() ==
               (finds_index(reduce.reduction()) ? Type::Int64 : input.type()) &&
           has_shape(operands.output(), 1, reduce.cumulative() ? input.width() : 1,
                     input.channels());
  }

  static bool run(const StepContext& context, Range /*rows*/) {
    const auto& reduce = context.parameters<schema::CountedReduce>();
    Image input = context.input(0);
    const Image output = context.output();
    const std::uint32_t count = read_count(context, 1);
    if (count == 0 || count > input.width) {
      return count == 0;
    }
    input.width = count;
    if (input.type == Type::Float32 &&
        reduce_floats(reduce.reduction(), reduce.cumulative(), input, output, 0)) {
      return true;
    }
    for (std::size_t channel = 0; channel < input.channels; ++channel) {
      const Line from{input.base + channel * size_of(input.type), pixel_bytes(input)};
      const Line to{output.base + channel * size_of(output.type),
                    reduce.cumulative() ? pixel_bytes(output) : 0};
      if (finds_index(reduce.reduction())) {
        write_as(to[0], find_extreme(reduce.reduction(), from, count, input.type));
      } else {
        merge_line(reduce.reduction(), from, to, count, input.type);
      }
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
