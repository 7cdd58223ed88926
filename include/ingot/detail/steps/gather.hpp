#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/isa.hpp"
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
    const bool takes_words = data.channels == 1 && element == sizeof(std::uint32_t) &&
                             (indices.type == Type::Int32 || indices.type == Type::Int64);
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      if (!(takes_words ? gather_words(data, indices, output, y)
                        : for_each_index(data, indices, output, y, take))) {
        return false;
      }
    }
    return true;
  }

 private:
  static bool gather_words(const Image& data, const Image& indices, const Image& output,
                           std::uint32_t y) {
    return indices.type == Type::Int32 ? gather_words<std::int32_t>(data, indices, output, y)
                                       : gather_words<std::int64_t>(data, indices, output, y);
  }

  /// Single elements, whose copying costs less than `for_each_index` takes to find them.
  template <class Index>
  static bool gather_words(const Image data, const Image indices, const Image output,
                           std::uint32_t y) {
    constexpr std::size_t word = sizeof(std::uint32_t);
    const std::byte* from = data.row<std::byte>(y);
    const std::byte* next = indices.row<std::byte>(y);
    auto* to = output.row<std::byte>(y);
    for (std::size_t x = 0; x < indices.width; ++x) {
      const std::int64_t given = read_as<Index>(next + x * indices.pixel_stride * sizeof(Index));
      const auto index = static_cast<std::uint64_t>(given < 0 ? given + data.width : given);
      if (index >= data.width) {
        return false;
      }
      move_bytes(to + x * output.pixel_stride * word,
                 from + static_cast<std::size_t>(index) * data.pixel_stride * word, word);
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
