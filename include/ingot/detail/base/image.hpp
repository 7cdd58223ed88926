#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/config/attributes.hpp"
#include "ingot/type.hpp"

namespace ingot::INGOT_DETAIL {

/// The half-open range [begin, end) of rows, or of a window's taps.
struct Range {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::uint32_t size() const { return end - begin; }
  bool empty() const { return end <= begin; }
};

/// An operand with its address resolved: rows, which may live in a ring, of pixels of channels.
struct Image {
  std::byte* base = nullptr;
  std::size_t row_stride = 0;  // in bytes
  std::uint32_t height = 0;
  std::uint32_t width = 0;
  std::uint32_t channels = 0;
  std::uint32_t pixel_stride = 0;  // in elements
  std::uint32_t rows_held = 1;
  Type type = Type::Float32;

  /// False for an optional operand that is absent.
  explicit operator bool() const { return base != nullptr; }

  INGOT_INLINE std::uint32_t slot(std::uint32_t y) const {
    return y < rows_held ? y : y % rows_held;
  }

  /// Null if the image is absent.
  template <class T>
  INGOT_INLINE T* row(std::uint32_t y) const {
    return reinterpret_cast<T*>(base + slot(y) * row_stride);
  }

  template <class T>
  INGOT_INLINE T* pixel(std::uint32_t y, std::size_t x) const {
    return row<T>(y) + x * pixel_stride;
  }

  /// The leading rows of `rows` whose pixels are all evenly spaced, up to the ring's end.
  Range unbroken(Range rows) const {
    if (base == nullptr) {
      return rows;
    }
    const bool packed = row_stride == std::size_t{width} * pixel_stride * size_of(type);
    const std::uint32_t most = packed ? rows_held - slot(rows.begin) : 1;
    return {rows.begin, rows.begin + std::min(rows.size(), most)};
  }
};

}  // namespace ingot::INGOT_DETAIL
