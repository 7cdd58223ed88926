#pragma once

// The arithmetic of the Int16 steps that work element by element.

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ingot/detail/kernels/portable/int16_lanes.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// `sum_of(lanes, a, b)` takes a vector of each input, as stored. An instruction set may overload
/// this.
template <Second second, class SumOf>
INGOT_NOINLINE void map_runs(AnyFamily /*family*/, const Runs& shared,
                             const schema::Requantise16& rule, std::int32_t multiplier,
                             const SumOf sum_of) {
  with_lanes(shared.length, [&](auto kind) INGOT_LAMBDA {
    using Lanes = decltype(kind);
    // A copy, which no store of bytes can be thought to change.
    const Runs runs = shared;
    const typename Lanes::Writer write(rule, multiplier);
    const bool a_repeats = second == Second::integers && runs.inputs[0].element_step == 0;
    [[maybe_unused]] const bool b_repeats = runs.inputs[1].element_step == 0;
    for (std::size_t run = 0; run < runs.count; ++run) {
      const Integers a(runs.inputs[0].at(run, 0), runs.inputs[0].type);
      const Integers b(runs.inputs[1].at(run, 0), runs.inputs[1].type);
      const auto compute = [&](auto& sums, std::size_t index) INGOT_LAMBDA {
        std::remove_reference_t<decltype(sums)> others = {};
        a_repeats ? fill_lanes<Lanes>(sums, a[0]) : load_lanes<Lanes>(sums, a, index);
        if constexpr (second == Second::integers) {
          b_repeats ? fill_lanes<Lanes>(others, b[0]) : load_lanes<Lanes>(others, b, index);
        } else if constexpr (second == Second::slopes) {
          const auto* slopes = reinterpret_cast<const std::int32_t*>(b.first);
          b_repeats ? fill_lanes<Lanes>(others, *slopes)
                    : load_lanes<Lanes>(others, slopes + index);
        }
        INGOT_UNROLL
        for (std::size_t vector = 0; vector < vectors_in<decltype(sums)>; ++vector) {
          sums[vector] = sum_of(kind, sums[vector], others[vector]);
        }
      };
      produce_run<Lanes>({runs.output.at(run, 0), runs.output.type}, runs.length, write, compute);
    }
  });
}

inline void rescale_runs(const Runs& runs, const schema::Int16Rescale& rescale) {
  const auto weight = static_cast<Sum>(rescale.weight());
  const auto constant = static_cast<Sum>(rescale.constant());
  map_runs<Second::nothing>(Int8Family(), runs, *rescale.requantise(), rescale.multiplier(),
                            [=](auto /*kind*/, auto x, auto /*nothing*/)
                                INGOT_LAMBDA { return x * weight + constant; });
}

inline void hard_swish_runs(const Runs& runs, const schema::Scaling& scaling) {
  constexpr Sum half_open = 1 << 14;
  const auto zero_point = static_cast<Sum>(scaling.input_zero_point());
  map_runs<Second::slopes>(
      Int8Family(), runs, scaling.requantise(), scaling.multiplier(),
      [=](auto kind, auto stored, auto slope) INGOT_LAMBDA {
        const auto x = stored - zero_point;
        return x * kind.clamp_to_15_bits(kind.upper_product(x << 15U, slope) + half_open);
      });
}

template <Variants variants>
void combine_runs(const Runs& runs, const schema::Int16Binary& binary) {
  using Function = schema::BinaryFunction;
  const auto a_zero = static_cast<Sum>(binary.a()->zero_point());
  const auto b_zero = static_cast<Sum>(binary.b()->zero_point());
  const auto a_weight = static_cast<Sum>(binary.a()->weight());
  const auto b_weight = static_cast<Sum>(binary.b()->weight());
  const auto map = [&](auto sum_of) INGOT_LAMBDA {
    map_runs<Second::integers>(Int8Family(), runs, *binary.requantise(), binary.multiplier(),
                               sum_of);
  };
  if (is_one_of<variants, Function::Add>(binary.function())) {
    const Sum constant = 0 - a_zero * a_weight - b_zero * b_weight;
    map([=](auto /*kind*/, auto a, auto b)
            INGOT_LAMBDA { return a * a_weight + constant + b * b_weight; });
  } else if (is_one_of<variants, Function::Multiply>(binary.function())) {
    map([=](auto /*kind*/, auto a, auto b) INGOT_LAMBDA { return (a - a_zero) * (b - b_zero); });
  } else if (is_one_of<variants, Function::PRelu>(binary.function())) {
    map([=](auto kind, auto a, auto b) INGOT_LAMBDA {
      const auto x = a - a_zero;
      return x * kind.if_negative(x, b - b_zero, kind.repeat(static_cast<std::int32_t>(a_weight)));
    });
  } else if (has_any(variants, variant::of(Function::Minimum) | variant::of(Function::Maximum))) {
    // Inverting the bits reverses the order.
    const Sum flip = binary.function() == Function::Minimum ? ~Sum{0} : 0;
    map([=](auto kind, auto a, auto b) INGOT_LAMBDA {
      return kind.larger(((a - a_zero) * a_weight) ^ flip, ((b - b_zero) * b_weight) ^ flip) ^ flip;
    });
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
