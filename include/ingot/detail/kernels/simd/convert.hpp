#pragma once

// The conversions that whole pictures, sounds and masks go through. Each function returns false,
// having done nothing, for any other.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/elements.hpp"
#include "ingot/detail/kernels/simd/groups.hpp"
#include "ingot/detail/kernels/simd/math.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

inline bool convert_to_floats(const Runs& runs) {
  const Strided& input = runs.inputs[0];
  if (input.type == Type::UInt8) {
    for (std::size_t run = 0; run < runs.count; ++run) {
      bytes_to_floats(input.run<std::uint8_t>(run), runs.length, runs.output.run<float>(run));
    }
    return true;
  }
  if (!is_worth_grouping(runs)) {
    return false;
  }
  const auto cast = [](auto x) { return static_cast<float>(x); };
  switch (input.type) {
    case Type::Int16:
      map_elements<float, std::int16_t>(runs, cast);
      return true;
    case Type::Int32:
      map_elements<float, std::int32_t>(runs, cast);
      return true;
    case Type::Bool:
      map_elements<float, std::uint8_t>(runs, [=](int x) { return cast(std::min(x, 1)); });
      return true;
    case Type::Float16:
      map_elements<float, std::uint16_t>(runs, [](std::uint16_t x) { return from_half(x); });
      return true;
    default:
      return false;
  }
}

inline bool all_fit_int32(const Runs& runs) {
  const auto misfits = [](Floats x) {
    return choose(is_smaller(absolute(x), Floats(0x1p31F)), Floats(0.0F), Floats(1.0F));
  };
  for (std::size_t run = 0; run < runs.count; ++run) {
    if (sum_of(runs.inputs[0].run<float>(run), runs.length, misfits) != 0) {
      return false;
    }
  }
  return true;
}

inline bool convert_from_floats(const Runs& runs) {
  const Type type = runs.output.type;
  if (!is_worth_grouping(runs) || (type != Type::UInt8 && type != Type::Int32) ||
      !all_fit_int32(runs)) {
    return false;
  }
  const auto truncate = [](float x) { return static_cast<std::int32_t>(x); };
  type == Type::UInt8 ? map_elements<std::uint8_t, float>(runs, truncate)
                      : map_elements<std::int32_t, float>(runs, truncate);
  return true;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
