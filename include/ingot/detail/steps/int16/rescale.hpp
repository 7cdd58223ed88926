#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/portable/int16_elementwise.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16Rescale> : StepDefaults {
  static bool check(const Operands& operands) {
    const schema::Requantise16* rule = operands.parameters<schema::Int16Rescale>().requantise();
    // Whole pixels may be broadcast, but not single elements.
    return is_elementwise(operands, 1) &&
           (operands.input(0).channels() != 1 || is_one_to_one(operands)) &&
           (rule == nullptr
                ? operands.all(is_int16)
                : operands.all(is_int8_or_int16) && is_sound(*rule, operands.output().type()));
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const auto& rescale = context.parameters<schema::Int16Rescale>();
    return for_each_runs(context, rows, [&](const Runs& runs) {
      if (chooses<variants, variant::usual, variant::only_copies>(rescale.requantise() !=
                                                                  nullptr)) {
        rescale_runs(runs, rescale);
        return;
      }
      for (std::size_t run = 0; run < runs.count; ++run) {
        std::memmove(runs.output.at(run, 0), runs.inputs[0].at(run, 0),
                     runs.length * sizeof(std::int16_t));
      }
    });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
