#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/steps/counted/count.hpp"
#include "ingot/detail/steps/indexed.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::CountedGather> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(3, 3)) {
      return false;
    }
    const schema::Operand& data = operands.input(0);
    const schema::Operand& indices = operands.input(1);
    return data.height() == 1 && is_count(operands.input(2)) && !is_float(indices.type()) &&
           indices.channels() == 1 && operands.output().type() == data.type() &&
           has_shape(operands.output(), indices.height(), indices.width(), data.channels());
  }

  static bool run(const StepContext& context, Range rows) {
    Image data = context.input(0);
    const Image indices = context.input(1);
    const Image output = context.output();
    const std::uint32_t count = read_count(context, 2);
    if (count > data.width) {
      return false;
    }
    data.width = count;
    const auto take = [bytes = pixel_bytes(data)](const std::byte* from, std::byte* to,
                                                  std::size_t /*elements*/) {
      move_bytes(to, from, bytes);
    };
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      // The single row of the data is a ring of one.
      if (!for_each_index(data, indices, output, y, take)) {
        return false;
      }
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
