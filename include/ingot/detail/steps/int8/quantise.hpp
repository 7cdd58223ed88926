#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/portable/int8_quantise.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Quantise> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(1, 1)) {
      return false;
    }
    const schema::Operand& input = operands.input(0);
    const schema::Operand& output = operands.output();
    const std::uint32_t plane_rows = checked_product({output.channels(), output.height()});
    return is_float32(input) && is_int8(output) &&
           (operands.parameters<schema::Quantise>().planar()
                ? has_shape(input, plane_rows, output.width(), 1) && input.pixel_stride() == 1
                : same_shape(input, output));
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const auto& rule = context.parameters<schema::Quantise>();
    if (chooses<variants, variant::usual, variant::planar>(!rule.planar())) {
      return for_each_runs(context, rows, [&](const Runs& runs) {
        for (std::size_t run = 0; run < runs.count; ++run) {
          quantise_run(runs.inputs[0].run<float>(run), runs.length, rule.scale(), rule.zero_point(),
                       runs.output.run<std::int8_t>(run));
        }
      });
    }
    const Image input = context.input(0);
    const Image output = context.output();
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      quantise_planes(input, y, rule.scale(), rule.zero_point(), output);
    }
    return true;
  }
};

template <>
struct Step<schema::Op::Dequantise> : StepDefaults {
  static bool check(const Operands& operands) {
    return is_one_to_one(operands) && is_int8(operands.input(0)) && is_float32(operands.output());
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& rule = context.parameters<schema::Dequantise>();
    return for_each_runs(context, rows, [&](const Runs& runs) {
      for (std::size_t run = 0; run < runs.count; ++run) {
        dequantise_run(runs.inputs[0].run<std::int8_t>(run), runs.length, rule.scale(),
                       rule.zero_point(), runs.output.run<float>(run));
      }
    });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
