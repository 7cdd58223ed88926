#pragma once

// What the float convolutions share.

#include <cstdint>

#include "ingot/detail/format/window.hpp"
#include "ingot/detail/kernels/portable/float_filters.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {

/// Checks all that float convolutions have in common; the caller checks the image.
template <class Parameters>
bool has_sound_filters(const Operands& operands, std::uint32_t groups, std::uint32_t depth) {
  const auto& conv = operands.parameters<Parameters>();
  const schema::Operand& output = operands.output();
  const schema::ActivationKind activation = conv.activation()->kind();
  if (!is_float32(output) || !is_sound(*conv.window(), output) || conv.tile() == 0 ||
      conv.tile() > max_tile || activation > schema::ActivationKind::MAX) {
    return false;
  }
  const Panels panels{nullptr, conv.tile(), depth, activation == schema::ActivationKind::PRelu};
  const std::uint32_t panel_count = divide_up(output.channels() / groups, conv.tile());
  return is_array(operands.input(1), Type::Float32,
                  checked_product({groups, panel_count, panels.rows(), panels.tile})) &&
         (operands.input_count() == 2 ||
          (is_float32(operands.input(2)) && same_shape(operands.input(2), output)));
}

template <class Parameters>
Convolution convolution_of(const StepContext& context, const Image& input, std::uint32_t depth) {
  const auto& conv = context.parameters<Parameters>();
  const bool has_slopes = conv.activation()->kind() == schema::ActivationKind::PRelu;
  return {input,
          context.output(),
          context.input(2),
          *conv.window(),
          *conv.activation(),
          {context.input(1).row<float>(0), conv.tile(), depth, has_slopes}};
}

}  // namespace ingot::INGOT_DETAIL
