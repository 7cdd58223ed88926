// A pointer and a length, as std::span is in C++20.
//
//     float first(ingot::Span<const float> values) { return values.empty() ? 0 : values[0]; }
//     const float weights[] = {1, 2, 3};
//     const float one = first(weights);
//
// A span owns nothing, so its elements must outlive it. Indices are not checked.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <utility>

namespace ingot {

/// A view of contiguous elements that someone else owns.
template <class T>
class Span {
 public:
  INGOT_PER_BUILD constexpr Span() = default;
  INGOT_PER_BUILD constexpr Span(T* data, std::size_t size) : data_(data), size_(size) {}

  /// Views an array, a vector or another span.
  template <class Range,
            class Element = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>,
            class = std::enable_if_t<std::is_convertible_v<Element (*)[], T (*)[]>>>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): copying a span this way is the same.
  INGOT_PER_BUILD constexpr Span(Range&& range) : Span(std::data(range), std::size(range)) {}

  /// For an argument such as `{1, 3, 320, 320}`, which lives only as long as the call.
  INGOT_PER_BUILD constexpr Span(const std::initializer_list<std::remove_const_t<T>>& list)
      : Span(list.begin(), list.size()) {}

  INGOT_PER_BUILD constexpr T* data() const { return data_; }
  INGOT_PER_BUILD constexpr std::size_t size() const { return size_; }
  INGOT_PER_BUILD constexpr bool empty() const { return size_ == 0; }
  INGOT_PER_BUILD constexpr T* begin() const { return data_; }
  INGOT_PER_BUILD constexpr T* end() const { return data_ + size_; }
  INGOT_PER_BUILD constexpr T& operator[](std::size_t index) const { return data_[index]; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace ingot

#endif
#include "ingot/detail/config/epilogue.hpp"
