#pragma once

// The code that flatc makes of plan.fbs, and shorthand for reading a step.

#include <cstdint>
#include <string_view>

#include "ingot/detail/base/arithmetic.hpp"
#include "ingot/detail/format/flatbuffers.hpp"
#include "ingot/detail/format/plan_generated.h"
#include "ingot/type.hpp"

namespace ingot::INGOT_DETAIL {

inline std::string_view text_of(const flatbuffers::String* text) {
  return text == nullptr ? std::string_view() : std::string_view(text->c_str(), text->size());
}

template <class Parameters>
const Parameters& parameters_of(const schema::Step& step) {
  return *static_cast<const Parameters*>(step.op());
}

constexpr bool computes_in_float16(schema::Op kind) {
  return kind >= schema::Op::Float16Conv && kind <= schema::Op::Float16Convert;
}

/// Whether a kind of step is there for lengths that depend on the data.
constexpr bool takes_counts(schema::Op kind) {
  return kind >= schema::Op::Length && kind <= schema::Op::Compact;
}

inline const schema::Operand& first_input(const schema::Step& step) {
  return *step.inputs()->Get(0);
}

inline const schema::Operand& first_output(const schema::Step& step) {
  return *step.outputs()->Get(0);
}

inline std::uint32_t scratch_bytes(const schema::Step& step) {
  return step.scratch() == nullptr ? 0 : step.scratch()->bytes();
}

inline constexpr std::uint32_t scratch_alignment = 16;

/// From the operand's first byte to its last. Its sizes must be sound.
inline std::uint32_t bytes_spanned(const schema::Operand& operand) {
  const std::uint32_t pixels = operand.rows_held() * operand.width();
  return ((pixels - 1) * operand.pixel_stride() + operand.channels()) *
         static_cast<std::uint32_t>(size_of(operand.type()));
}

}  // namespace ingot::INGOT_DETAIL
