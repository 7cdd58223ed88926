#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/kernels/binary.hpp"
#include "ingot/steps/indexed.hpp"

namespace ingot::detail {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Scatter> : WholeStep {
  static bool check(const Operands& operands) {
    if (!operands.has(3, 3)) {
      return false;
    }
    const auto& scatter = operands.parameters<schema::Scatter>();
    const schema::Operand& data = operands.input(0);
    const schema::Operand& output = operands.output();
    return is_dense(data) && is_dense(output) && same_shape(data, output) &&
           data.type() == output.type() &&
           are_sound_indices(data, operands.input(1), operands.input(2)) &&
           (!scatter.combine() ||
            (takes(scatter.function(), data.type()) && !is_comparison(scatter.function())));
  }

  static bool run(const Call& call, Range /*rows*/) {
    const auto& scatter = call.parameters<schema::Scatter>();
    const Image indices = call.input(1);
    const Image updates = call.input(2);
    const Image output = call.output();
    const std::size_t element = size_of(output.type);
    std::memmove(output.base, call.input(0).base, output.height * output.row_stride);
    const auto put = [&](std::byte* to, const std::byte* from, std::size_t elements) {
      if (!scatter.combine()) {
        move_bytes(to, from, elements * element);
        return;
      }
      for (std::size_t at = 0; at < elements * element; at += element) {
        combine_elements(scatter.function(), output.type, to + at, from + at, to + at);
      }
    };
    for (std::uint32_t y = 0; y < output.height; ++y) {
      if (!for_each_index(output, indices, updates, y, put)) {
        return false;
      }
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::detail
