#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/arithmetic.hpp"
#include "ingot/detail/kernels/portable/int16_lanes.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16Magnitude> : StepDefaults {
  static bool check(const Operands& operands) {
    return is_elementwise(operands, 2) && operands.all(is_int8_or_int16) &&
           is_sound(*operands.parameters<schema::Int16Magnitude>().requantise(),
                    operands.output().type());
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& magnitude = context.parameters<schema::Int16Magnitude>();
    const OneLane::Writer write(*magnitude.requantise(), magnitude.multiplier());
    return for_each_runs(context, rows, [&](const Runs& runs) {
      runs.each([&](std::size_t run, std::size_t element) {
        const auto square_of = [&](const Strided& input, const schema::Term& term) {
          const auto stored = static_cast<Sum>(Integers(input.at(run, element), input.type)[0]);
          const std::int64_t weighed = OneLane::with_sign(
              (stored - static_cast<Sum>(term.zero_point())) * static_cast<Sum>(term.weight()));
          return static_cast<std::uint64_t>(weighed * weighed);
        };
        Sum root[] = {whole_root(square_of(runs.inputs[0], *magnitude.a()) +
                                 square_of(runs.inputs[1], *magnitude.b()) + magnitude.constant())};
        Integers(runs.output.at(run, element), runs.output.type).at(0, [&](auto* to) {
          write(to, root);
        });
      });
    });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
