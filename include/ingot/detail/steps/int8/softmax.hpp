#pragma once

#include <algorithm>
#include <cstdint>

#include "ingot/detail/format/softmax.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int8Softmax> : StepDefaults {
  static bool check(const Operands& operands) {
    const auto& softmax = operands.parameters<schema::Int8Softmax>();
    return is_one_to_one(operands) && operands.all(is_int8) &&
           (softmax.exponentials()->size() == 0) != (softmax.ratio() == 0);
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const Image input = context.input(0);
    const Image output = context.output();
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::uint32_t x = 0; x < output.width; ++x) {
        run_pixel<variants>(context.parameters<schema::Int8Softmax>(),
                            input.pixel<std::int8_t>(y, x), output.channels,
                            output.pixel<std::int8_t>(y, x));
      }
    }
    return true;
  }

 private:
  template <Variants variants>
  static void run_pixel(const schema::Int8Softmax& softmax, const std::int8_t* input,
                        std::uint32_t channels, std::int8_t* output) {
    constexpr std::uint64_t half = std::uint64_t{1} << 39U;
    const auto& exponentials = *softmax.exponentials();
    const std::uint32_t ratio = has_any(variants, variant::from_ratio) ? softmax.ratio() : 0;
    const std::int8_t largest = *std::max_element(input, input + channels);
    const auto weight_of = [&](std::int8_t value) -> std::uint64_t {
      const auto below = static_cast<std::uint32_t>(largest - value);
      if (chooses<variants, variant::from_ratio, variant::from_table>(ratio != 0)) {
        return softmax_weight(ratio, below);
      }
      return below < exponentials.size() ? exponentials[below] : 0;
    };
    std::uint64_t total = 0;
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      total += weight_of(input[channel]);
    }
    const std::uint64_t share = wide_quotient(softmax.unit(), std::max<std::uint64_t>(total, 1));
    const std::int32_t zero_point = softmax.zero_point();
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      const auto steps =
          static_cast<std::int32_t>((weight_of(input[channel]) * share + half) >> 40U);
      output[channel] =
          static_cast<std::int8_t>(std::min<std::int32_t>(steps + zero_point, INT8_MAX));
    }
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
