#pragma once

#include "ingot/detail/kernels/simd/convert.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Convert> : StepDefaults {
  static bool check(const Operands& operands) { return is_one_to_one(operands); }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    return for_each_runs(context, rows, [](const Runs& runs) {
      with_constant<variant::first_choices(variants)>(runs.inputs[0].type, [&](auto from) {
        with_constant<variant::second_choices(variants)>(runs.output.type,
                                                         [&](auto to) { convert(runs, from, to); });
      });
    });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
