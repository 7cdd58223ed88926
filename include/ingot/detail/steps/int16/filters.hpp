#pragma once

// What the int16 convolutions share, and the same product for use within another step.

#include <cstdint>

#include "ingot/detail/steps/int8/filters.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <class Parameters>
bool has_sound_int16_panels(const Operands& operands, std::uint32_t groups, std::uint32_t depth) {
  const auto& conv = operands.parameters<Parameters>();
  return conv.packing()->input_offset() == 0 &&
         has_sound_panels(operands, *conv.window(), *conv.packing(), conv.border()->size(), groups,
                          depth);
}

template <class Parameters>
Int16Convolution int16_convolution_of(const StepContext& context, std::uint32_t groups,
                                      bool is_pointwise) {
  const auto& conv = context.parameters<Parameters>();
  return {context.input(0),
          context.output(),
          *conv.window(),
          *conv.packing(),
          conv.requantise(),
          context.input(1).row<std::int32_t>(0),
          groups,
          context.whole_scratch(),
          conv.border()->data(),
          static_cast<std::uint8_t>(conv.border()->size() == 1 ? 0 : 1),
          is_pointwise,
          context.plan.pipeline()};
}

/// A dense layer within another step, such as a recurrent one.
///
/// The compiler tiles a pointwise `catalogue::Layer` with the target's Int16 family, packs it with
/// `packed_filters`, and gives the step that tiling's scratch. The step's `check` asks
/// `are_sound_panels` and that the packing has no input offset.
struct Int16Dense {
  const schema::Packing& packing;
  const std::int32_t* panels;
  /// Null to keep the Int32 sums.
  const schema::Requantise16* requantise;
  /// Aligned to `scratch_alignment`.
  Span<std::byte> scratch;
  schema::Pipeline pipeline;

  /// Both images are one row of equally many pixels, and the input is Int16.
  template <bool may_fall_back = true>
  void multiply(const Image& input, const Image& output) const {
    const schema::Window pointwise = catalogue::pointwise_window();
    const std::int16_t border = 0;
    const Int16Convolution job{input, output,  pointwise, packing, requantise, panels,
                               1,     scratch, &border,   0,       true,       pipeline};
    !may_fall_back || Int16Family::accepts_dense(packing, input.channels,
                                                 static_cast<std::uint32_t>(scratch.size()))
        ? convolve(Int16Family(), job, {0, 1})
        : convolve_portably(job, {0, 1});
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
