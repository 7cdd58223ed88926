#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/steps/counted/count.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Compact> : StepDefaults {
  static bool check(const Operands& operands) {
    const auto* shape = operands.parameters<schema::Compact>().shape();
    if (!operands.has(2, 2, shape == nullptr ? 1 : 2) || !operands.all(is_dense)) {
      return false;
    }
    const schema::Operand& input = operands.input(0);
    return is_count(operands.input(1)) && operands.output().type() == input.type() &&
           has_shape(operands.output(), input.width(), input.height(), input.channels()) &&
           (shape == nullptr || is_array(operands.output(1), Type::UInt32, shape->size()));
  }

  static bool run(const StepContext& context, Range /*rows*/) {
    const Image input = context.input(0);
    const std::uint32_t count = read_count(context, 1);
    if (count > input.height) {
      return false;
    }
    std::byte* to = context.output().base;
    const std::size_t piece = pixel_bytes(input);
    if (input.width == 1) {
      std::memmove(to, input.base, count * piece);
    }
    for (std::size_t outer = 0; input.width != 1 && outer < input.width; ++outer) {
      for (std::uint32_t row = 0; row < count; ++row, to += piece) {
        move_bytes(to, input.row<std::byte>(row) + outer * piece, piece);
      }
    }
    const auto& compact = context.parameters<schema::Compact>();
    for (std::uint32_t axis = 0; compact.shape() != nullptr && axis < compact.shape()->size();
         ++axis) {
      write_as(context.output(1).base + axis * sizeof count,
               axis == compact.axis() ? count : compact.shape()->Get(axis));
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
