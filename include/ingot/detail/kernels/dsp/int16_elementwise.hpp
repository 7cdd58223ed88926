#pragma once

// The Int16 steps' lane with the DSP extension, and the loops that cortex_m/stretches.hpp asks for.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "ingot/detail/kernels/cortex_m/stretches.hpp"
#include "ingot/detail/kernels/dsp/instructions.hpp"
#include "ingot/detail/kernels/portable/one_lane.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

struct DspLane : OneLane {
  static constexpr std::size_t group = 4;

  static INGOT_INLINE Words upper_product(Words a, Words b) {
    asm("smmul %0, %1, %2" : "=r"(a) : "r"(a), "r"(b));
    return a;
  }
  static INGOT_INLINE Words clamp_to_15_bits(Words words) {
    asm("usat %0, #15, %0" : "+r"(words));
    return words;
  }
};

struct DspStretches {
  template <Second second, class Input, class Output, class SumOf>
  static void map(const Stretch& stretch) {
    const SumOf sum_of = *static_cast<const SumOf*>(stretch.sum_of);
    const Requantiser16 rule = stretch.rule;
    const std::int32_t multiplier = stretch.multiplier;
    const std::size_t b_step = second == Second::slopes ? stretch.b_step : sizeof(Input);
    const auto* a = static_cast<const Input*>(stretch.a);
    const auto* b = static_cast<const std::byte*>(stretch.b);
    auto* output = static_cast<Output*>(stretch.output);
    const auto take_one = [&]() INGOT_LAMBDA {
      Sum other = 0;
      if constexpr (second != Second::nothing) {
        using Other = std::conditional_t<second == Second::slopes, std::int32_t, Input>;
        other = DspLane::load(reinterpret_cast<const Other*>(b));
        b += b_step;
      }
      const Sum sum = sum_of(DspLane(), DspLane::load(a++), other) << rule.boost;
      std::int32_t value =
          (add_upper_product(sum, multiplier, rule.half) >> rule.shift) + rule.zero_point;
      asm("ssat %0, %1, %0" : "+r"(value) : "n"(8 * sizeof(Output)));
      *output++ = static_cast<Output>(value);
    };
    const Output* const end = output + stretch.count;
    if (stretch.count % 2 != 0) {
      take_one();
    }
    if (output != end) {
      do {
        take_one();
        take_one();
      } while (output != end);
    }
  }

  static void narrow_range(const Stretch& stretch, Type type) {
    const Requantiser16& rule = stretch.rule;
    if (type == Type::Int8) {
      narrow(Requantiser(
                 {0, 1, 0, static_cast<std::int8_t>(rule.min), static_cast<std::int8_t>(rule.max)}),
             static_cast<std::int8_t*>(stretch.output), stretch.count, 1, 0);
      return;
    }
    const std::uint32_t min = static_cast<std::uint16_t>(rule.min) * 0x10001U;
    const std::uint32_t max = static_cast<std::uint16_t>(rule.max) * 0x10001U;
    auto* shorts = static_cast<std::int16_t*>(stretch.output);
    const std::int16_t* const end = shorts + stretch.count;
    if (stretch.count % 2 != 0) {
      *shorts = static_cast<std::int16_t>(std::clamp<std::int32_t>(*shorts, rule.min, rule.max));
      ++shorts;
    }
    if (shorts != end) {
      do {
        const std::uint32_t pair = smaller_halves(larger_halves(load_word(shorts), min), max);
        std::memcpy(shorts, &pair, sizeof pair);
        shorts += 2;
      } while (shorts != end);
    }
  }

  static INGOT_INLINE void widen(const std::int8_t* bytes, std::size_t count, std::int16_t* to) {
    if (std::size_t fours = count / 4; fours != 0) {
      do {
        store_widened(load_word(bytes), to);
        bytes += 4;
        to += 4;
      } while (--fours != 0);
    }
    std::copy_n(bytes, count % 4, to);
  }
};

}  // namespace cortex_m

cortex_m::DspLane integer_lanes(AnyInt8 family);

template <Second second, class SumOf>
INGOT_INLINE void map_runs(AnyInt8 /*family*/, const Runs& runs, const schema::Requantise16& rule,
                           std::int32_t multiplier, const SumOf sum_of) {
  cortex_m::map_in_stretches<cortex_m::DspStretches, second>(runs, rule, multiplier, sum_of);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
