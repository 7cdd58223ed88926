#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/kernels/scalars.hpp"
#include "ingot/steps/elementwise.hpp"

namespace ingot::detail {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Convert> : StepDefaults {
  static bool check(const Operands& operands) { return is_one_to_one(operands); }

  static bool run(const Call& call, Range rows) {
    return for_each_runs(call, rows, [](const Runs& runs) {
      const Strided& input = runs.inputs[0];
      if (runs.output.type == Type::Float32 && widen_to_floats(runs)) {
        return;
      }
      runs.each([&](std::size_t run, std::size_t element) {
        convert_element(input.at(run, element), input.type, runs.output.at(run, element),
                        runs.output.type);
      });
    });
  }

 private:
  template <class From>
  static bool cast(const Runs& runs) {
    map_elements<float, From>(runs, [](From x) { return static_cast<float>(x); });
    return true;
  }

  /// For the types in which pictures, sound and masks come.
  static bool widen_to_floats(const Runs& runs) {
    if (runs.inputs[0].type == Type::UInt8) {
      for (std::size_t run = 0; run < runs.count; ++run) {
        widen(runs.inputs[0].run<std::uint8_t>(run), runs.length, runs.output.run<float>(run));
      }
      return true;
    }
    if (!suits_groups(runs)) {
      return false;
    }
    switch (runs.inputs[0].type) {
      case Type::Int16:
        return cast<std::int16_t>(runs);
      case Type::Int32:
        return cast<std::int32_t>(runs);
      case Type::Bool:
        map_elements<float, std::uint8_t>(
            runs, [](std::uint8_t x) { return static_cast<float>(std::min<int>(x, 1)); });
        return true;
      case Type::Float16:
        map_elements<float, std::uint16_t>(runs, [](std::uint16_t x) { return from_half(x); });
        return true;
      default:
        return false;
    }
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::detail
