#pragma once

// The dense layer with which an Int16Recurrent may project its own input, one time at once.

#include <cstdint>

#include "ingot/detail/kernels/portable/int16_lanes.hpp"
#include "ingot/detail/steps/int16/filters.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// The step is known to have its panels, and the two outputs in which it works.
inline bool is_sound_projection(const Operands& operands, std::uint32_t columns) {
  const auto& layer = operands.parameters<schema::Int16Recurrent>();
  const schema::Operand& input = operands.input(0);
  const std::uint32_t last = operands.step.outputs()->size() - 1;
  const auto is_row = [&](const schema::Operand& row, std::uint32_t channels) {
    return row.type() == Type::Int16 && is_dense(row) && has_shape(row, 1, input.width(), channels);
  };
  const schema::Packing* packing = layer.projection_packing();
  return is_row(operands.output(last - 1), input.channels()) &&
         is_row(operands.output(last), columns) && is_sound(*layer.projection(), Type::Int16) &&
         packing != nullptr && packing->input_offset() == 0 &&
         are_sound_panels(operands.input(operands.step.inputs()->size() - 1), *packing, 1, columns,
                          input.channels());
}

/// Holds what does not change from one time to the next.
class Int16Projection {
 public:
  INGOT_INLINE Int16Projection(const StepContext& context, Span<std::byte> scratch)
      : input_(context.input(0)),
        widened_(context.output(context.step.outputs()->size() - 2)),
        dense_{*context.parameters<schema::Int16Recurrent>().projection_packing(),
               context.input(context.step.inputs()->size() - 1).row<std::int32_t>(0),
               context.parameters<schema::Int16Recurrent>().projection(), scratch,
               context.plan.pipeline()} {}

  template <bool may_fall_back>
  INGOT_INLINE void project(std::uint32_t time, const Image& projected) const {
    auto* to = reinterpret_cast<std::int16_t*>(widened_.base);
    for (std::uint32_t item = 0; item < input_.width; ++item) {
      Integers(input_, time, item).at(0, [&](const auto* from) INGOT_LAMBDA {
        for (std::uint32_t channel = 0; channel < input_.channels; ++channel) {
          *to++ = from[channel];  // NOLINT(bugprone-signed-char-misuse)
        }
      });
    }
    dense_.multiply<may_fall_back>(widened_, projected);
  }

 private:
  Image input_;
  Image widened_;
  Int16Dense dense_;
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
