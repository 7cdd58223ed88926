#pragma once

#include <cstddef>

#include "ingot/detail/kernels/simd/binary.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Binary> : StepDefaults {
  static bool check(const Operands& operands) {
    const schema::BinaryFunction function = operands.parameters<schema::Binary>().function();
    if (!is_elementwise(operands, 2)) {
      return false;
    }
    const Type type = operands.input(0).type();
    return takes(function, type) && operands.input(1).type() == type &&
           operands.output().type() == (is_comparison(function) ? Type::Bool : type);
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const schema::BinaryFunction function = context.parameters<schema::Binary>().function();
    return for_each_runs(context, rows, [&](const Runs& runs) {
      const Type type = runs.inputs[0].type;
      bool is_done = false;
      with_function<variants>(
          function, type, [&](auto known) { is_done = binary_floats(runs, known); },
          [&](auto known) { is_done = binary_integers(runs, known); });
      if (!is_done) {
        runs.each([&](std::size_t run, std::size_t element) {
          combine_elements<variants>(function, type, runs.inputs[0].at(run, element),
                                     runs.inputs[1].at(run, element), runs.output.at(run, element));
        });
      }
    });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
