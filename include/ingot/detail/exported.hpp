#pragma once

// What the header from `ingot export` is made of.

#include <cstddef>

namespace ingot::detail {

/// A string literal seen as bytes. Compilers read a literal far faster than a list of numbers.
class LiteralBytes {
 public:
  template <std::size_t length>
  constexpr explicit LiteralBytes(const char (&literal)[length])
      : literal_(literal), size_(length - 1) {}

  const std::byte* data() const { return reinterpret_cast<const std::byte*>(literal_); }
  constexpr std::size_t size() const { return size_; }

 private:
  const char* literal_;
  std::size_t size_;
};

}  // namespace ingot::detail
