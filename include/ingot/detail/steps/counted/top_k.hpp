#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/select_best.hpp"
#include "ingot/detail/steps/counted/count.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// The scratch holds k words.
template <>
struct Step<schema::Op::CountedTopK> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(3, 3) || !operands.all(is_dense)) {
      return false;
    }
    const schema::Operand& input = operands.input(0);
    const schema::Operand& indices = operands.output();
    return has_arithmetic(input.type()) && is_count(operands.input(1)) &&
           is_count(operands.input(2)) && indices.type() == Type::Int64 &&
           has_shape(indices, input.height(), indices.width(), input.channels()) &&
           indices.width() <= scratch_bytes(operands.step) / sizeof(std::uint32_t);
  }

  static bool run(const StepContext& context, Range rows) {
    const Image input = context.input(0);
    const Image indices = context.output();
    const std::uint32_t count = read_count(context, 1);
    const std::uint32_t k = read_count(context, 2);
    if (count > input.width || k > std::min(count, indices.width)) {
      return false;
    }
    const bool largest = context.parameters<schema::CountedTopK>().largest();
    auto* const heap = context.scratch<std::uint32_t>();
    for (std::uint32_t y = rows.begin; y < rows.end && k != 0; ++y) {
      for (std::size_t channel = 0; channel < input.channels; ++channel) {
        const Line line{input.row<std::byte>(y) + channel * size_of(input.type),
                        pixel_bytes(input)};
        select_best(line, count, input.type, largest, {heap, k});
        for (std::size_t rank = 0; rank < k; ++rank) {
          write_as(indices.row<std::byte>(y) + rank * pixel_bytes(indices) +
                       channel * sizeof(std::int64_t),
                   std::int64_t{heap[rank]});
        }
      }
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
