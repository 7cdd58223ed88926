#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/steps/counted/count.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Length> : StepDefaults {
  static bool check(const Operands& operands) {
    return operands.has(1, 1) && operands.all(is_count) &&
           operands.parameters<schema::Length>().bound() < max_bytes;
  }

  static bool run(const StepContext& context, Range /*rows*/) {
    const std::uint32_t count = read_count(context, 0);
    write_as(context.output().base, std::int64_t{count});
    return count <= context.parameters<schema::Length>().bound();
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
