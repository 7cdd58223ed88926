#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/elements.hpp"
#include "ingot/detail/kernels/simd/groups.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Select> : StepDefaults {
  static bool check(const Operands& operands) {
    return is_elementwise(operands, 3) && operands.input(0).type() == Type::Bool &&
           operands.input(1).type() == operands.output().type() &&
           operands.input(2).type() == operands.output().type();
  }

  static bool run(const StepContext& context, Range rows) {
    return for_each_runs(context, rows, [](const Runs& runs) {
      const std::size_t bytes = size_of(runs.output.type);
      if (bytes == sizeof(std::uint32_t) && is_worth_grouping(runs)) {
        using Word = std::uint32_t;
        map_elements<Word, std::uint8_t, Word, Word>(
            runs, [](std::uint8_t holds, Word a, Word b) { return holds != 0 ? a : b; });
        return;
      }
      runs.each([&](std::size_t run, std::size_t element) {
        const bool holds = *runs.inputs[0].at(run, element) != std::byte{0};
        move_bytes(runs.output.at(run, element), runs.inputs[holds ? 1 : 2].at(run, element),
                   bytes);
      });
    });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
