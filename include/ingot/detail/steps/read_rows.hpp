#pragma once

#include <cstddef>

#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::ReadRows> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(0, 0)) {
      return false;
    }
    const TensorInfo input =
        info_of(*operands.plan.inputs(), operands.parameters<schema::ReadRows>().input());
    const schema::Operand& output = operands.output();
    return input.source == Source::Rows && input.type == output.type() &&
           output.pixel_stride() == output.channels() &&
           input.row_bytes == size_of(input.type) * output.width() * output.channels() &&
           input.bytes / input.row_bytes == output.height();
  }

  static bool run(const StepContext& context, Range rows) {
    const Image output = context.output();
    while (!rows.empty()) {
      const Range run = output.unbroken(rows);
      context.options.read_rows(
          {context.parameters<schema::ReadRows>().input(),
           run.begin,
           run.size(),
           {output.row<std::byte>(run.begin), run.size() * output.row_stride}});
      rows.begin = run.end;
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
