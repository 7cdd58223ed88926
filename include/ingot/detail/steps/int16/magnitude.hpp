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
    const std::uint64_t constant = magnitude.constant();
    return for_each_runs(context, rows, [&](const Runs& runs) {
      for (std::size_t run = 0; run < runs.count; ++run) {
        Side a(runs.inputs[0], run, *magnitude.a());
        Side b(runs.inputs[1], run, *magnitude.b());
        const Integers output(runs.output.at(run, 0), runs.output.type);
        for (std::size_t index = 0, length = runs.length; index < length; ++index) {
          Sum root[] = {whole_root(a.next_square() + b.next_square() + constant)};
          output.at(index, [&](auto* to) INGOT_LAMBDA { write(to, root); });
        }
      }
    });
  }

 private:
  struct Side {
    Side(const Strided& input, std::size_t run, const schema::Term& term)
        : values(input.at(run, 0), input.type),
          step(input.element_step),
          zero_point(static_cast<Sum>(term.zero_point())),
          weight(static_cast<Sum>(term.weight())) {}

    INGOT_INLINE std::uint64_t next_square() {
      const std::int64_t weighed =
          OneLane::with_sign((static_cast<Sum>(values[0]) - zero_point) * weight);
      values.first += step;
      return static_cast<std::uint64_t>(weighed * weighed);
    }

    Integers values;
    std::size_t step;
    Sum zero_point;
    Sum weight;
  };
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
