#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/simd/copy.hpp"
#include "ingot/detail/kernels/simd/unary.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Unary> : StepDefaults {
  static bool check(const Operands& operands) {
    using Function = schema::UnaryFunction;
    const Function function = operands.parameters<schema::Unary>().function();
    if (!is_elementwise(operands, 1)) {
      return false;
    }
    // Whole pixels may be broadcast, but not single elements.
    const schema::Operand& input = operands.input(0);
    const Type type = operands.output().type();
    if (input.type() != type || (input.channels() == 1 && !is_one_to_one(operands))) {
      return false;
    }
    return function == Function::Identity ||
           (type == Type::Float32 ? function != Function::Not && function <= Function::MAX
                                  : !is_float(type) && function <= Function::Not);
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const auto& unary = context.parameters<schema::Unary>();
    return for_each_runs(context, rows, [&](const Runs& runs) {
      if (lanes > 1 && unary.function() == schema::UnaryFunction::Identity &&
          copy_short_runs(runs)) {
        return;
      }
      with_function<variants>(
          unary.function(), runs.inputs[0].type,
          [&](auto function) { unary_floats(runs, function, unary.alpha(), unary.beta()); },
          [&](auto function) { of_integers(runs, function); });
    });
  }

 private:
  /// Identity takes any type.
  static void of_integers(const Runs& runs, schema::UnaryFunction function) {
    const Strided& input = runs.inputs[0];
    if (function == schema::UnaryFunction::Identity) {
      for (std::size_t run = 0; run < runs.count; ++run) {
        std::memmove(runs.output.at(run, 0), input.at(run, 0), runs.length * size_of(input.type));
      }
    } else if (input.type == Type::Bool && function == schema::UnaryFunction::Not &&
               is_worth_grouping(runs)) {
      map_elements<std::uint8_t, std::uint8_t>(runs, [](std::uint8_t x) { return x == 0; });
    } else {
      runs.each([&](std::size_t run, std::size_t element) {
        const std::int64_t x = read_integer(input.at(run, element), input.type);
        write_integer(runs.output.at(run, element), input.type,
                      integer_function(function, x, input.type));
      });
    }
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
