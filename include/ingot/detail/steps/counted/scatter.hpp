#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/simd/binary.hpp"
#include "ingot/detail/steps/counted/count.hpp"
#include "ingot/detail/steps/indexed.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::CountedScatter> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(5, 5) || !operands.all(is_counted)) {
      return false;
    }
    const auto& scatter = operands.parameters<schema::CountedScatter>();
    const schema::Operand& data = operands.input(0);
    return same_shape(data, operands.output()) && data.type() == operands.output().type() &&
           are_sound_indices(data, operands.input(1), operands.input(2)) &&
           is_count(operands.input(3)) && is_count(operands.input(4)) &&
           (!scatter.combine() ||
            (takes(scatter.function(), data.type()) && !is_comparison(scatter.function())));
  }

  static bool run(const StepContext& context, Range /*rows*/) {
    const auto& scatter = context.parameters<schema::CountedScatter>();
    Image output = context.output();
    Image indices = context.input(1);
    const std::uint32_t rows = read_count(context, 3);
    const std::uint32_t updates = read_count(context, 4);
    if (rows > output.width || updates > indices.width) {
      return false;
    }
    output.width = rows;
    indices.width = updates;
    std::memmove(output.base, context.input(0).base, rows * pixel_bytes(output));
    const std::size_t element = size_of(output.type);
    const auto put = [&](std::byte* to, const std::byte* from, std::size_t elements) {
      if (!scatter.combine()) {
        move_bytes(to, from, elements * element);
        return;
      }
      for (std::size_t at = 0; at < elements * element; at += element) {
        combine_elements(scatter.function(), output.type, to + at, from + at, to + at);
      }
    };
    return for_each_index(output, indices, context.input(2), 0, put);
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
