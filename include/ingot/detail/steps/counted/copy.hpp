#pragma once

#include <cstdint>

#include "ingot/detail/steps/copy.hpp"
#include "ingot/detail/steps/counted/count.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::CountedCopy> : CopyStep<schema::CountedCopy> {
  static bool check(const Operands& operands) {
    return CopyStep::check(operands) && is_count(operands.input(1)) &&
           operands.parameters<schema::CountedCopy>().loops()->size() != 0;
  }

  static bool run(const StepContext& context, Range /*rows*/) {
    const std::uint32_t count = read_count(context, 1);
    return count <= context.parameters<schema::CountedCopy>().loops()->Get(0)->count() &&
           (count == 0 || CopyStep::run(context, {0, count}));
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
