#pragma once

// The operands that all int16 convolutions have.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "ingot/detail/kernels/portable/int8_filters.hpp"

namespace ingot::INGOT_DETAIL {

struct Int16Convolution {
  /// Int16, Int8, or UInt8 that counts as its values less 128.
  Image input;
  /// Int16 or Int8; or Int32 for the sums, and then `requantise` is null.
  Image output;
  const schema::Window& window;
  const schema::Packing& packing;
  const schema::Requantise16* requantise;
  const std::int32_t* panels;
  /// 1 for a depthwise convolution, whose panels run across all channels.
  std::uint32_t groups;
  /// This thread's own, aligned to `scratch_alignment`.
  Span<std::byte> scratch;
  /// What padding reads as, with a step from channel to channel of 0 or 1.
  const std::int16_t* border;
  std::uint8_t border_step;
  /// False of a depthwise convolution.
  bool is_pointwise;
  schema::Pipeline pipeline;

  std::uint32_t group_channels() const { return input.channels / groups; }
  std::uint32_t group_filters() const { return output.channels / groups; }
  std::uint32_t group_panels() const { return (group_filters() - 1) / packing.tile() + 1; }
  bool reads_in_place() const { return is_pointwise && input.type == Type::Int16; }

  Int8Panel panel(std::size_t index) const { return panel_of(panels, packing, index); }

  /// For a kernel that sets up its rounding even where the sums are stored as they are.
  INGOT_INLINE schema::Requantise16 rule() const {
    return requantise == nullptr ? schema::Requantise16(0, 1, 0, 0, 0) : *requantise;
  }

  /// The exclusive or with this makes an input byte Int8.
  std::int8_t sign_flip() const { return input.type == Type::UInt8 ? INT8_MIN : 0; }
  /// The bytes from one output pixel to the next.
  std::size_t output_step() const { return output.pixel_stride * size_of(output.type); }

  template <class Value>
  INGOT_INLINE void read_border(Range channels, Value* to) const {
    const std::size_t step = border_step;
    const std::int16_t* from = border + channels.begin * step;
    for (const Value* const end = to + channels.size(); to != end; from += step) {
      *to++ = static_cast<Value>(*from);
    }
  }

  /// Stores one channel of a pixel that is Int16 or Int8.
  INGOT_INLINE void store(std::byte* pixel, std::size_t channel, std::int32_t value) const {
    if (output.type == Type::Int16) {
      reinterpret_cast<std::int16_t*>(pixel)[channel] = static_cast<std::int16_t>(value);
    } else {
      reinterpret_cast<std::int8_t*>(pixel)[channel] = static_cast<std::int8_t>(value);
    }
  }

  /// Copies channels of one input pixel, or of the padding, in 16 bits.
  void read(std::uint32_t y, std::uint32_t x, Range channels, std::int16_t* to) const {
    const std::size_t count = channels.size();
    if (y >= input.height || x >= input.width) {
      read_border(channels, to);
    } else if (input.type == Type::Int16) {
      std::memcpy(to, input.pixel<std::int16_t>(y, x) + channels.begin, count * sizeof *to);
    } else {
      const std::int8_t* from = input.pixel<std::int8_t>(y, x) + channels.begin;
      const std::int8_t flip = sign_flip();
      for (std::size_t index = 0; index < count; ++index) {
        to[index] = static_cast<std::int16_t>(from[index] ^ flip);
      }
    }
  }

  /// Stores the sums of some filters of one pixel as the output has them.
  void write(std::uint32_t y, std::uint32_t x, Range filters, const Sum* sums,
             const std::int32_t* multipliers) const {
    const std::size_t count = filters.size();
    if (requantise == nullptr) {
      std::memcpy(output.pixel<Sum>(y, x) + filters.begin, sums, count * sizeof *sums);
      return;
    }
    const auto store = [&, rule = Requantiser16(*requantise)](auto* to) {
      for (std::size_t index = 0; index < count; ++index) {
        to[index] = static_cast<std::decay_t<decltype(*to)>>(rule(sums[index], multipliers[index]));
      }
    };
    output.type == Type::Int16 ? store(output.pixel<std::int16_t>(y, x) + filters.begin)
                               : store(output.pixel<std::int8_t>(y, x) + filters.begin);
  }
};

}  // namespace ingot::INGOT_DETAIL
