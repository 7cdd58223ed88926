#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/format/requantise.hpp"
#include "ingot/detail/kernels/portable/runs.hpp"
#include "ingot/detail/kernels/tuned.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// `sum_of` takes the two inputs, less their zero points.
template <class SumOf>
void combine_runs(const Runs& runs, const schema::Int8Binary& binary, SumOf sum_of) {
  const Requantiser requantise(*binary.requantise());
  const std::int32_t multiplier = binary.multiplier();
  const auto a_zero = static_cast<Sum>(binary.a()->zero_point());
  const auto b_zero = static_cast<Sum>(binary.b()->zero_point());
  const std::size_t a_step = runs.inputs[0].element_step;
  const std::size_t b_step = runs.inputs[1].element_step;
  for (std::size_t run = 0; run < runs.count; ++run) {
    const auto* a = runs.inputs[0].run<const std::int8_t>(run);
    const auto* b = runs.inputs[1].run<const std::int8_t>(run);
    auto* output = runs.output.run<std::int8_t>(run);
    const auto sums_from = [=](std::size_t first) INGOT_LAMBDA {
      return [=](auto widen, std::size_t at) INGOT_LAMBDA {
        return sum_of(widen(a, first + at, a_step) - a_zero, widen(b, first + at, b_step) - b_zero);
      };
    };
    std::size_t index = a_step == 0 || b_step == 0
                            ? 0
                            : combine_whole_vectors(Int8Family(), runs.length, *binary.requantise(),
                                                    multiplier, output, sums_from(0));
    index += combine_vectors(Int8Family(), runs.length - index, *binary.requantise(), multiplier,
                             output + index, sums_from(index));
    for (const std::size_t length = runs.length; index < length; ++index) {
      output[index] = requantise(sum_of(static_cast<Sum>(a[index * a_step]) - a_zero,
                                        static_cast<Sum>(b[index * b_step]) - b_zero),
                                 multiplier);
    }
  }
}

template <Variants variants>
void combine_runs(const Runs& runs, const schema::Int8Binary& binary) {
  const auto a_weight = static_cast<Sum>(binary.a()->weight());
  const auto b_weight = static_cast<Sum>(binary.b()->weight());
  if (is_one_of<variants, schema::BinaryFunction::Add>(binary.function())) {
    if (!add_runs(Int8Family(), runs, binary)) {
      combine_runs(runs, binary,
                   [=](auto a, auto b) INGOT_LAMBDA { return a * a_weight + b * b_weight; });
    }
  } else if (is_one_of<variants, schema::BinaryFunction::Multiply>(binary.function())) {
    combine_runs(runs, binary, [](auto a, auto b) INGOT_LAMBDA { return a * b; });
  } else if (has_any(variants, variant::of(schema::BinaryFunction::PRelu))) {
    combine_runs(runs, binary, [=](auto a, auto b) INGOT_LAMBDA {
      const auto is_negative = a >> 31U;
      return a * (a_weight + is_negative * (b * b_weight - a_weight));
    });
  }
}

template <Variants variants>
void combine_int8(const Runs& runs, const schema::Int8Binary& binary) {
  with_long_runs(Int8Family(), runs,
                 [&](const Runs& longer) { combine_runs<variants>(longer, binary); });
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
