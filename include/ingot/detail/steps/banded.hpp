#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/banded.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Banded> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(2, 2) || !operands.all(is_float32)) {
      return false;
    }
    const auto& banded = operands.parameters<schema::Banded>();
    const schema::Operand& input = operands.input(0);
    std::uint64_t weights = 0;
    for (const schema::Band* band : *banded.bands()) {
      if (!fits(band->first(), band->count(), input.channels())) {
        return false;
      }
      weights += 1 + band->count();
    }
    return banded.activation()->kind() != schema::ActivationKind::PRelu &&
           weights == operands.input(1).channels() &&
           has_shape(operands.output(), input.height(), input.width(), banded.bands()->size());
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& banded = context.parameters<schema::Banded>();
    const Image input = context.input(0);
    const Image output = context.output();
    const float* weights = context.input(1).row<float>(0);
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::uint32_t x = 0; x < input.width; ++x) {
        multiply_bands(banded, weights, {input.pixel<float>(y, x), input.channels},
                       output.pixel<float>(y, x));
      }
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
