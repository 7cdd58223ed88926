#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/steps/counted/count.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::NonZero> : StepDefaults {
  static bool check(const Operands& operands) {
    return operands.has(2, 2, 2) && is_counted(operands.input(0)) &&
           operands.input(0).type() == Type::Bool && is_count(operands.input(1)) &&
           is_array(operands.output(0), Type::Int64, operands.output(0).channels()) &&
           is_count(operands.output(1));
  }

  static bool run(const StepContext& context, Range /*rows*/) {
    const Image mask = context.input(0);
    const Image positions = context.output(0);
    const std::uint32_t count = read_count(context, 1);
    if (count > mask.width) {
      return false;
    }
    std::uint32_t found = 0;
    const std::uint32_t end = count * mask.channels;
    for (std::uint32_t at = 0; at < end; ++at) {
      if (mask.base[at] != std::byte{0}) {
        if (found < positions.channels) {
          write_as(positions.base + found * sizeof(std::int64_t), std::int64_t{at});
        }
        ++found;
      }
    }
    write_as(context.output(1).base, std::int64_t{found});
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
