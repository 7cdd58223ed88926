#pragma once

// What the element-by-element steps share.

#include <cstdint>

#include "ingot/detail/kernels/portable/runs.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {

/// Whether the step has so many inputs, each of which broadcasts to its one output.
inline bool is_elementwise(const Operands& operands, std::uint32_t inputs) {
  return operands.has(inputs, inputs) && operands.all([&](const schema::Operand& operand) {
    return broadcasts_to(operand, operands.output());
  });
}

/// Whether the step has one input and one output, of one shape.
inline bool is_one_to_one(const Operands& operands) {
  return operands.has(1, 1) && same_shape(operands.input(0), operands.output());
}

template <class Kernel>
bool for_each_runs(const StepContext& context, Range rows, Kernel kernel) {
  const Image inputs[] = {context.input(0), context.input(1), context.input(2)};
  const Image output = context.output();
  while (!rows.empty()) {
    kernel(next_runs(inputs, output, rows));
  }
  return true;
}

}  // namespace ingot::INGOT_DETAIL
