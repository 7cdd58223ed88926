#pragma once

#include <cstdint>

#include "ingot/detail/kernels/simd/pool.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <class Parameters>
bool is_sound_pool(const Operands& operands) {
  if (!operands.has(1, 1)) {
    return false;
  }
  const auto& parameters = operands.parameters<Parameters>();
  const schema::Operand& output = operands.output();
  return parameters.pooling() <= schema::Pooling::MAX &&
         operands.input(0).channels() == output.channels() &&
         is_sound(*parameters.window(), output);
}

template <>
struct Step<schema::Op::Pool> : StepDefaults {
  static bool check(const Operands& operands) {
    return is_sound_pool<schema::Pool>(operands) && operands.all(is_float32);
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const auto& parameters = context.parameters<schema::Pool>();
    pool<float, variants>(context.input(0), context.output(), *parameters.window(),
                          parameters.pooling(), rows);
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
