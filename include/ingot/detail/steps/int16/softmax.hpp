#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "ingot/detail/base/arithmetic.hpp"
#include "ingot/detail/kernels/portable/int16_lanes.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16Softmax> : StepDefaults {
  static bool check(const Operands& operands) {
    const auto& softmax = operands.parameters<schema::Int16Softmax>();
    return is_one_to_one(operands) && operands.all(is_int8_or_int16) && softmax.fine_bits() <= 16 &&
           softmax.fine()->size() == 1U << softmax.fine_bits() && softmax.min() <= softmax.max();
  }

  static bool run(const StepContext& context, Range rows) {
    const Image input = context.input(0);
    const Image output = context.output();
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::uint32_t x = 0; x < output.width; ++x) {
        run_pixel(context.parameters<schema::Int16Softmax>(), {input, y, x}, output.channels,
                  {output, y, x});
      }
    }
    return true;
  }

 private:
  static void run_pixel(const schema::Int16Softmax& softmax, Integers input, std::uint32_t channels,
                        Integers output) {
    constexpr std::uint64_t half = std::uint64_t{1} << 39U;
    const auto& coarse = *softmax.coarse();
    const auto& fine = *softmax.fine();
    const std::uint32_t fine_bits = softmax.fine_bits();
    const std::int32_t largest = input.at(0, [&](const auto* first) {
      return std::int32_t{*std::max_element(first, first + channels)};
    });
    const auto weight_of = [&](std::uint32_t channel) -> std::uint64_t {
      const auto below = static_cast<std::uint32_t>(largest - input[channel]);
      return below >> fine_bits < coarse.size()
                 ? (std::uint64_t{coarse[below >> fine_bits]} * fine[below & (fine.size() - 1)]) >>
                       32U
                 : 0;
    };
    std::uint64_t total = 0;
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      total += weight_of(channel);
    }
    const std::uint64_t share = wide_quotient(softmax.unit(), std::max<std::uint64_t>(total, 1));
    const std::int32_t zero_point = softmax.zero_point();
    const std::int32_t min = softmax.min();
    const std::int32_t max = softmax.max();
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      const auto steps = static_cast<std::int32_t>((weight_of(channel) * share + half) >> 40U);
      output.at(channel, [&](auto* to) {
        *to = static_cast<std::remove_reference_t<decltype(*to)>>(
            std::clamp(steps + zero_point, min, max));
      });
    }
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
