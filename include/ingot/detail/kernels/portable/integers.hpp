#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/image.hpp"

namespace ingot::INGOT_DETAIL {

/// Elements of Int8 or Int16 that lie side by side.
struct Integers {
  std::byte* first;
  bool is_wide;

  INGOT_INLINE Integers(std::byte* start, Type type) : first(start), is_wide(type == Type::Int16) {}
  /// The channels of a pixel.
  INGOT_INLINE Integers(const Image& image, std::uint32_t y, std::size_t x)
      : Integers(image.row<std::byte>(y), image.type) {
    advance(x * image.pixel_stride);
  }

  INGOT_INLINE void advance(std::size_t elements) { first += elements << (is_wide ? 1U : 0U); }

  /// Calls `body` with a pointer to that element.
  template <class Body>
  INGOT_INLINE auto at(std::size_t index, Body body) const {
    return is_wide ? body(reinterpret_cast<std::int16_t*>(first) + index)
                   : body(reinterpret_cast<std::int8_t*>(first) + index);
  }
  INGOT_INLINE std::int32_t operator[](std::size_t index) const {
    return at(index, [](const auto* element) INGOT_LAMBDA { return std::int32_t{*element}; });
  }
};

/// What an elementwise Int16 step reads beside its first input.
enum class Second : std::uint8_t { nothing, integers, slopes };

}  // namespace ingot::INGOT_DETAIL
