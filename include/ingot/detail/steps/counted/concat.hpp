#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/steps/counted/count.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::CountedConcat> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(2, ~std::uint32_t{0}) || operands.input_count() % 2 != 0 ||
        !operands.all(is_counted)) {
      return false;
    }
    for (std::uint32_t index = 0; index < operands.input_count(); index += 2) {
      const schema::Operand& part = operands.input(index);
      if (part.type() != operands.output().type() ||
          part.channels() != operands.output().channels() || !is_count(operands.input(index + 1))) {
        return false;
      }
    }
    return true;
  }

  static bool run(const StepContext& context, Range /*rows*/) {
    const Image output = context.output();
    const std::size_t row = pixel_bytes(output);
    std::uint32_t done = 0;
    for (std::uint32_t index = 0; index < context.step.inputs()->size(); index += 2) {
      const Image part = context.input(index);
      const std::uint32_t count = read_count(context, index + 1);
      if (count > part.width || count > output.width - done) {
        return false;
      }
      std::memmove(output.base + done * row, part.base, count * row);
      done += count;
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
