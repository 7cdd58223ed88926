#pragma once

// A count says how many rows of an operand hold values. It comes from the arena, so each step holds
// it to its own operands as it reads it.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/elements.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {

inline bool is_count(const schema::Operand& operand) {
  return is_array(operand, Type::Int64, 1);
}

/// Whether the operand is one plain array, whose rows lie along its width.
inline bool is_counted(const schema::Operand& operand) {
  return is_dense(operand) && operand.height() == 1;
}

/// What is negative or huge reads as more than any operand has.
inline std::uint32_t read_count(const std::byte* from) {
  const auto count = read_as<std::uint64_t>(from);
  return count < max_bytes ? static_cast<std::uint32_t>(count) : ~std::uint32_t{0};
}

inline std::uint32_t read_count(const StepContext& context, std::uint32_t input) {
  return read_count(context.input(input).base);
}

inline std::size_t pixel_bytes(const Image& image) {
  return image.channels * size_of(image.type);
}

}  // namespace ingot::INGOT_DETAIL
