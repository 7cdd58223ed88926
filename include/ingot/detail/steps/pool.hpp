#pragma once

#include <cstdint>

#include "ingot/detail/kernels/simd/pool.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Pool> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(1, 1)) {
      return false;
    }
    const auto& pool = operands.parameters<schema::Pool>();
    const schema::Operand& input = operands.input(0);
    const schema::Operand& output = operands.output();
    return operands.all(is_float32) && pool.pooling() <= schema::Pooling::MAX &&
           input.channels() == output.channels() && is_sound(*pool.window(), output);
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& pool = context.parameters<schema::Pool>();
    const Image input = context.input(0);
    const Image output = context.output();
    const bool counts_padding = pool.pooling() == schema::Pooling::PaddedAverage;
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      if (pool.pooling() == schema::Pooling::Maximum) {
        PoolRow<true>(input, output, *pool.window(), false).run(y);
      } else {
        PoolRow<false>(input, output, *pool.window(), counts_padding).run(y);
      }
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
