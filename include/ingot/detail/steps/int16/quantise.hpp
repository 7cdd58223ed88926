#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/portable/int8_quantise.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16Quantise> : StepDefaults {
  static bool check(const Operands& operands) {
    return is_one_to_one(operands) && is_float32(operands.input(0)) && is_int16(operands.output());
  }

  static bool run(const StepContext& context, Range rows) {
    const float scale = context.parameters<schema::Int16Quantise>().scale();
    const std::int32_t zero_point = context.parameters<schema::Int16Quantise>().zero_point();
    return for_each_runs(context, rows, [&](const Runs& runs) {
      for (std::size_t run = 0; run < runs.count; ++run) {
        quantise_run(runs.inputs[0].run<float>(run), runs.length, scale, zero_point,
                     runs.output.run<std::int16_t>(run));
      }
    });
  }
};

template <>
struct Step<schema::Op::Int16Dequantise> : StepDefaults {
  static bool check(const Operands& operands) {
    return is_one_to_one(operands) && is_int16(operands.input(0)) && is_float32(operands.output());
  }

  static bool run(const StepContext& context, Range rows) {
    const float scale = context.parameters<schema::Int16Dequantise>().scale();
    const std::int32_t zero_point = context.parameters<schema::Int16Dequantise>().zero_point();
    return for_each_runs(context, rows, [&](const Runs& runs) {
      for (std::size_t run = 0; run < runs.count; ++run) {
        dequantise_run(runs.inputs[0].run<std::int16_t>(run), runs.length, scale, zero_point,
                       runs.output.run<float>(run));
      }
    });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
