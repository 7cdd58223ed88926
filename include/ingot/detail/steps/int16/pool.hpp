#pragma once

#include <cstdint>

#include "ingot/detail/kernels/portable/int16_pool.hpp"
#include "ingot/detail/steps/pool.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16Pool> : StepDefaults {
  static bool check(const Operands& operands) {
    const auto& pool = operands.parameters<schema::Int16Pool>();
    return is_sound_pool<schema::Int16Pool>(operands) &&
           (pool.pooling() == schema::Pooling::Maximum
                ? operands.all(is_int16)
                : operands.all(is_int8_or_int16) && pool.scaling() != nullptr &&
                      is_sound(pool.scaling()->requantise(), operands.output().type()));
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const auto& pool = context.parameters<schema::Int16Pool>();
    const Image input = context.input(0);
    const Image output = context.output();
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      if (is_one_of<variants, schema::Pooling::Maximum>(pool.pooling())) {
        pool_largest_int16(input, output, *pool.window(), y);
      } else {
        pool_sums(input, output, pool, y);
      }
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
