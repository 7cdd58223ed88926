#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/steps/indexed.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Gather> : StepDefaults {
  static bool check(const Operands& operands) {
    return operands.has(2, 2) &&
           are_sound_indices(operands.input(0), operands.input(1), operands.output());
  }

  static bool run(const StepContext& context, Range rows) {
    const Image data = context.input(0);
    const Image indices = context.input(1);
    const Image output = context.output();
    const std::size_t element = size_of(data.type);
    const auto take = [&](const std::byte* from, std::byte* to, std::size_t elements) {
      move_bytes(to, from, elements * element);
    };
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      if (!for_each_index(data, indices, output, y, take)) {
        return false;
      }
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
