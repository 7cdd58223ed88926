#pragma once

#include <cstddef>

#include "ingot/detail/kernels/simd/convert.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Convert> : StepDefaults {
  static bool check(const Operands& operands) { return is_one_to_one(operands); }

  static bool run(const StepContext& context, Range rows) {
    return for_each_runs(context, rows, [](const Runs& runs) {
      const Strided& input = runs.inputs[0];
      if (runs.output.type == Type::Float32
              ? convert_to_floats(runs)
              : input.type == Type::Float32 && convert_from_floats(runs)) {
        return;
      }
      runs.each([&](std::size_t run, std::size_t element) {
        convert_element(input.at(run, element), input.type, runs.output.at(run, element),
                        runs.output.type);
      });
    });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
