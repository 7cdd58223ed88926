#pragma once

// What the int8 convolutions share.

#include <cstdint>

#include "ingot/detail/kernels/tuned.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {

/// Whether the operand is `groups` of so many packed filters each, of that depth.
INGOT_INLINE bool are_sound_panels(const schema::Operand& weights, const schema::Packing& packing,
                                   std::uint32_t groups, std::uint32_t filters,
                                   std::uint32_t depth) {
  if (packing.tile() == 0 || packing.tile() > max_tile || packing.depth_group() == 0 ||
      packing.segments() == 0 || depth > max_bytes ||
      (packing.input_offset() != 0 && packing.input_offset() != 128)) {
    return false;
  }
  const std::uint32_t panels = divide_up(filters, packing.tile());
  return depth % packing.segments() == 0 && depth / packing.segments() <= packing.segment_depth() &&
         packing.segment_depth() % packing.depth_group() == 0 &&
         is_array(weights, Type::Int32, checked_product({groups, panels, panel_words(packing)}));
}

/// Checks the window and the border, and that the weights are packed filters of that depth.
INGOT_NOINLINE inline bool has_sound_panels(const Operands& operands, const schema::Window& window,
                                            const schema::Packing& packing, std::uint32_t borders,
                                            std::uint32_t groups, std::uint32_t depth) {
  const schema::Operand& output = operands.output();
  return is_sound(window, output) && (borders == 1 || borders == operands.input(0).channels()) &&
         are_sound_panels(operands.input(1), packing, groups, output.channels() / groups, depth);
}

/// Of one group that keeps its sums. It is no template, so that firmware holds it once.
INGOT_NOINLINE inline Int8Convolution int8_convolution_of(
    const StepContext& context, const schema::Window& window, const schema::Packing& packing,
    const flatbuffers::Vector<std::int8_t>& border) {
  return {context.input(0),
          context.output(),
          window,
          packing,
          nullptr,
          context.input(1).row<std::int32_t>(0),
          1,
          context.whole_scratch(),
          border.data(),
          static_cast<std::uint8_t>(border.size() == 1 ? 0 : 1)};
}

template <class Parameters>
INGOT_INLINE Int8Convolution int8_convolution_of(const StepContext& context, std::uint32_t groups) {
  const auto& conv = context.parameters<Parameters>();
  Int8Convolution job =
      int8_convolution_of(context, *conv.window(), *conv.packing(), *conv.border());
  job.requantise = conv.requantise();
  job.groups = groups;
  if constexpr (lanes > 1) {
    job.pipeline = context.plan.pipeline();
  }
  return job;
}

}  // namespace ingot::INGOT_DETAIL
