#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/portable/int8_lookup.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Lookup> : StepDefaults {
  static bool check(const Operands& operands) {
    const auto* entries = operands.parameters<schema::Lookup>().entries();
    // Whole pixels may be broadcast, but not single elements.
    return is_elementwise(operands, 1) && operands.all(is_bytes) &&
           (operands.input(0).channels() != 1 || is_one_to_one(operands)) &&
           (entries == nullptr || entries->size() == 256);
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const auto* entries = context.parameters<schema::Lookup>().entries();
    return for_each_runs(context, rows, [&](const Runs& runs) {
      for (std::size_t run = 0; run < runs.count; ++run) {
        const auto* input = runs.inputs[0].run<const std::uint8_t>(run);
        auto* output = runs.output.run<std::uint8_t>(run);
        if (chooses<variants, variant::only_copies, variant::usual>(entries == nullptr)) {
          std::memmove(output, input, runs.length);
        } else {
          look_up(entries->data(), input, runs.length, output);
        }
      }
    });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
