#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/portable/int16_normalise.hpp"
#include "ingot/detail/kernels/portable/wide_values.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16Normalise> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(2, 2)) {
      return false;
    }
    const auto& how = operands.parameters<schema::Int16Normalise>();
    const schema::Operand& output = operands.output();
    const schema::Operand& affine = operands.input(1);
    return is_int8_or_int16(operands.input(0)) && same_shape(operands.input(0), output) &&
           (is_array(affine, Type::Int32, 2) ||
            is_array(affine, Type::Int32, 2 * output.channels())) &&
           how.fraction_bits() <= mean_fraction_bits && how.fraction_bits() % 2 == 0 &&
           is_sound(how.output()->requantise(), output.type());
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& how = context.parameters<schema::Int16Normalise>();
    const Image input = context.input(0);
    const Image output = context.output();
    const auto* affine = context.input(1).row<std::int32_t>(0);
    const std::size_t step = context.input(1).channels == 2 ? 0 : 2;
    const std::uint32_t count = input.channels;
    const Narrower narrower(*how.output());
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::uint32_t x = 0; x < input.width; ++x) {
        with_integers(input, y, x, [&](const auto* from) {
          const UnitRow row(from, count, how);
          with_integers(output, y, x, [=](auto* to) INGOT_LAMBDA {
            for (std::size_t channel = 0; channel < count; ++channel) {
              const std::int32_t* pair = affine + channel * step;
              const auto scaled =
                  static_cast<Sum>(std::int64_t{row.share(from[channel])} * pair[0] >> 32);
              narrower.store(static_cast<std::int32_t>(scaled + static_cast<Sum>(pair[1])),
                             to[channel]);
            }
          });
        });
      }
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
