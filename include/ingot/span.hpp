#pragma once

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
  constexpr Span() = default;
  constexpr Span(T* data, std::size_t size) : data_(data), size_(size) {}

  /// Views an array, a vector or another span.
  template <class Range,
            class Element = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>,
            class = std::enable_if_t<std::is_convertible_v<Element (*)[], T (*)[]>>>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): copying a span this way is the same.
  constexpr Span(Range&& range) : Span(std::data(range), std::size(range)) {}

  /// For an argument such as `{1, 3, 320, 320}`, which lives only as long as the call.
  constexpr Span(const std::initializer_list<std::remove_const_t<T>>& list)
      : Span(list.begin(), list.size()) {}

  constexpr T* data() const { return data_; }
  constexpr std::size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* begin() const { return data_; }
  constexpr T* end() const { return data_ + size_; }
  constexpr T& operator[](std::size_t index) const { return data_[index]; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace ingot
