#pragma once

// The operands that all int8 convolutions have.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/format/panels.hpp"
#include "ingot/detail/format/requantise.hpp"
#include "ingot/detail/format/window.hpp"
#include "ingot/span.hpp"

namespace ingot::INGOT_DETAIL {

/// One panel of filters, as plan.fbs describes it.
struct Int8Panel {
  const std::int32_t* bias;
  const std::int32_t* multipliers;
  const std::int8_t* weights;
};

INGOT_INLINE Int8Panel panel_of(const std::int32_t* panels, const schema::Packing& packing,
                                std::size_t index) {
  const std::int32_t* bias = panels + index * panel_words(packing);
  const std::int32_t* multipliers = bias + packing.tile();
  return {bias, multipliers, reinterpret_cast<const std::int8_t*>(multipliers + packing.tile())};
}

struct Int8Convolution {
  Image input;
  Image output;
  const schema::Window& window;
  const schema::Packing& packing;
  /// Null where the output is the Int32 sums.
  const schema::Requantise* requantise;
  const std::int32_t* panels;
  /// 1 for a depthwise convolution, whose panels run across all channels.
  std::uint32_t groups;
  /// This thread's own, aligned to `scratch_alignment`.
  Span<std::byte> scratch;
  /// What padding reads as, with a step from channel to channel of 0 or 1.
  const std::int8_t* border;
  std::uint8_t border_step;
  /// These are false of a depthwise convolution. Symmetric weights have no -128.
  bool is_pointwise = false;
  bool is_symmetric = false;
  bool has_paired_bias = false;
  schema::Pipeline pipeline = schema::Pipeline::Unknown;

  template <class T>
  Span<T> scratch_as() const {
    return {reinterpret_cast<T*>(scratch.data()), scratch.size() / sizeof(T)};
  }

  std::uint32_t group_channels() const { return input.channels / groups; }
  std::uint32_t group_filters() const { return output.channels / groups; }
  std::uint32_t group_panels() const { return (group_filters() - 1) / packing.tile() + 1; }

  /// The exclusive or with this makes an input byte Int8.
  std::uint8_t sign_flip() const { return input.type == Type::UInt8 ? 0x80 : 0; }

  Int8Panel panel(std::size_t index) const { return panel_of(panels, packing, index); }
};

}  // namespace ingot::INGOT_DETAIL
