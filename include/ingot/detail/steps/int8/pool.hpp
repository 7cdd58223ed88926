#pragma once

#include <cstdint>

#include "ingot/detail/kernels/portable/int8_pool.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int8Pool> : StepDefaults {
  static bool check(const Operands& operands) {
    const auto& pool = operands.parameters<schema::Int8Pool>();
    return operands.has(1, 1) && operands.all(is_int8) &&
           operands.input(0).channels() == operands.output().channels() &&
           is_sound(*pool.window(), operands.output()) && pool.pooling() <= schema::Pooling::MAX &&
           (pool.pooling() == schema::Pooling::Maximum ||
            (pool.averaging() != nullptr && is_sound(pool.averaging()->requantise())));
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const Image input = context.input(0);
    const Image output = context.output();
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      pool_int8<variants>(input, output, context.parameters<schema::Int8Pool>(), y);
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
