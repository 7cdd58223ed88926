#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/simd/select_best.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Keeps the best so far as a heap of indices in the scratch, with the worst of them on top.
template <>
struct Step<schema::Op::TopK> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(1, 1, 2)) {
      return false;
    }
    const schema::Operand& input = operands.input(0);
    const schema::Operand& values = operands.output(0);
    const std::uint32_t k = values.channels();
    return has_arithmetic(input.type()) && values.type() == input.type() &&
           operands.output(1).type() == Type::Int64 && k <= input.channels() &&
           has_shape(values, input.height(), input.width(), k) &&
           same_shape(values, operands.output(1)) &&
           k <= scratch_bytes(operands.step) / sizeof(std::uint32_t);
  }

  static bool run(const StepContext& context, Range /*rows*/) {
    const Image input = context.input(0);
    const Image values = context.output(0);
    const Image indices = context.output(1);
    const std::size_t element = size_of(input.type);
    const bool largest = context.parameters<schema::TopK>().largest();
    auto* heap = context.scratch<std::uint32_t>();
    for (std::uint32_t y = 0; y < input.height; ++y) {
      for (std::size_t x = 0; x < input.width; ++x) {
        const Line line{input.row<std::byte>(y) + x * input.pixel_stride * element, element};
        select_best(line, input.channels, input.type, largest, {heap, values.channels});
        std::byte* to = values.row<std::byte>(y) + x * values.pixel_stride * element;
        for (std::size_t rank = 0; rank < values.channels; ++rank) {
          // In a damaged plan the scratch may overlap an output.
          const std::uint32_t index = std::min(heap[rank], input.channels - 1);
          std::memmove(to + rank * element, line[index], element);
          indices.pixel<std::int64_t>(y, x)[rank] = index;
        }
      }
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
