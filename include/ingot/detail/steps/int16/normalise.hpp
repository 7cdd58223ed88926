#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/portable/int16_lanes.hpp"
#include "ingot/detail/kernels/portable/int16_normalise.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16Normalise> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(3, 3)) {
      return false;
    }
    const auto& how = operands.parameters<schema::Int16Normalise>();
    const schema::Operand& output = operands.output();
    const std::uint32_t count = operands.input(1).channels();
    return is_int8_or_int16(operands.input(0)) && same_shape(operands.input(0), output) &&
           (count == 1 || count == output.channels()) &&
           is_array(operands.input(1), Type::Int32, count) &&
           is_array(operands.input(2), Type::Int32, count) &&
           how.fraction_bits() <= mean_fraction_bits && how.fraction_bits() % 2 == 0 &&
           is_sound(*how.requantise(), output.type());
  }

  static bool run(const StepContext& context, Range rows) {
    with_lanes(first_output(context.step).channels(),
               [&](auto chosen) { run_in<decltype(chosen)>(context, rows); });
    return true;
  }

 private:
  template <class Lanes>
  static void run_in(const StepContext& context, Range rows) {
    const auto& how = context.parameters<schema::Int16Normalise>();
    const Image input = context.input(0);
    const Image output = context.output();
    const auto* weights = context.input(1).row<std::int32_t>(0);
    const auto* biases = context.input(2).row<std::int32_t>(0);
    const bool is_uniform = context.input(1).channels == 1;
    const typename Lanes::Writer write(*how.requantise(), how.multiplier());
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::uint32_t x = 0; x < input.width; ++x) {
        const Integers from(input, y, x);
        const auto measure = [&](const auto* first) {
          return moments_of<Lanes>(first, input.channels);
        };
        const UnitRow row(from.at(0, measure), input.channels, how);
        const auto compute = [=](auto& sums, std::size_t channel) INGOT_LAMBDA {
          load_lanes<Lanes>(sums, from, channel);
          INGOT_UNROLL
          for (auto& words : sums) {
            const auto at = [=](const std::int32_t* all) INGOT_LAMBDA {
              return is_uniform ? Lanes::repeat(*all) : Lanes::load(all + channel);
            };
            // The second factor may not be negative, so 2^30 is added to it and then taken out.
            const auto share = row.share<Lanes>(words);
            words = Lanes::upper_product(share << 2, at(weights) + (1U << 30)) - share + at(biases);
            channel += Lanes::count;
          }
        };
        produce_run<Lanes>({output, y, x}, input.channels, write, compute);
      }
    }
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
