#pragma once

// The elementwise Int16 steps on Cortex-M, where a branch costs as much as the arithmetic, so each
// loop knows its types. To keep the loops few, those of two activations read only Int16 that lies
// side by side, and anything else is copied to the stack in blocks. `Loops` has:
//
// - `map<second, Input, Output, SumOf>(stretch)`, which at least saturates to the output's type.
// - `narrow_range(stretch, type)`, which then clamps to a narrower range, if `map` has not.
// - `widen(bytes, count, shorts)`.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/format/requantise.hpp"
#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/portable/integers.hpp"
#include "ingot/detail/kernels/portable/runs.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

inline constexpr std::size_t stretch_block = 64;

/// Some elements of one run. `count` is not 0.
struct Stretch {
  const void* a;
  const void* b;
  void* output;
  std::size_t count;
  /// In bytes, for slopes.
  std::size_t b_step;
  std::int32_t multiplier;
  Requantiser16 rule;
  const void* sum_of;
};

/// One input of a step, as its loop takes it.
template <class Loops>
class StretchSource {
 public:
  INGOT_INLINE StretchSource(const Strided& input, bool takes_shorts)
      : input_(input), is_copied_(takes_shorts && input.element_step != sizeof(std::int16_t)) {}

  INGOT_INLINE bool is_copied() const { return is_copied_; }

  /// What repeats from one stretch to the next is copied once.
  INGOT_INLINE const void* find(std::size_t run, std::size_t first, std::size_t count) {
    std::byte* place = input_.first + run * input_.run_step + first * input_.element_step;
    if (!is_copied_) {
      return place;
    }
    if (place != copied_) {
      copy(place, count);
    }
    return block_;
  }

 private:
  INGOT_NOINLINE void copy(std::byte* place, std::size_t count) {
    copied_ = place;
    if (input_.element_step == 0) {
      std::fill_n(block_, count, Integers(place, input_.type)[0]);
      return;
    }
    Loops::widen(reinterpret_cast<const std::int8_t*>(place), count, block_);
  }

  const Strided& input_;
  bool is_copied_;
  const std::byte* copied_ = nullptr;
  alignas(4) std::int16_t block_[stretch_block];
};

template <class Loops>
INGOT_NOINLINE void map_stretches(const Runs& runs, const schema::Requantise16& rule,
                                  std::int32_t multiplier, const void* sum_of, bool takes_shorts,
                                  void (*map)(const Stretch&)) {
  StretchSource<Loops> a(runs.inputs[0], takes_shorts);
  StretchSource<Loops> b(runs.inputs[1], takes_shorts);
  const std::size_t longest = a.is_copied() || b.is_copied() ? stretch_block : runs.length;
  const Strided& output = runs.output;
  const std::int32_t highest = output.type == Type::Int8 ? INT8_MAX : INT16_MAX;
  const bool is_clamped = rule.min() != -highest - 1 || rule.max() != highest;
  Stretch stretch{{},    {}, {}, 0, runs.inputs[1].element_step, multiplier, Requantiser16(rule),
                  sum_of};
  for (std::size_t run = 0; run < runs.count; ++run) {
    for (std::size_t first = 0; first < runs.length; first += longest) {
      stretch.count = std::min(longest, runs.length - first);
      stretch.a = a.find(run, first, stretch.count);
      stretch.b = b.find(run, first, stretch.count);
      stretch.output = output.first + run * output.run_step + first * output.element_step;
      map(stretch);
      if (is_clamped) {
        Loops::narrow_range(stretch, output.type);
      }
    }
  }
}

template <class Loops, Second second, class SumOf>
INGOT_INLINE void map_in_stretches(const Runs& runs, const schema::Requantise16& rule,
                                   std::int32_t multiplier, const SumOf& sum_of) {
  const auto loop_from = [&](auto input) INGOT_LAMBDA {
    if (runs.output.type == Type::Int8) {
      return &Loops::template map<second, decltype(input), std::int8_t, SumOf>;
    }
    return &Loops::template map<second, decltype(input), std::int16_t, SumOf>;
  };
  auto* map = loop_from(std::int16_t());
  if constexpr (second != Second::integers) {
    map = runs.inputs[0].type == Type::Int8 ? loop_from(std::int8_t()) : map;
  }
  map_stretches<Loops>(runs, rule, multiplier, &sum_of, second == Second::integers, map);
}

}  // namespace cortex_m
}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
