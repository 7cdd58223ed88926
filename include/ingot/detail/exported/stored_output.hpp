#pragma once

// An output as the desk gave it, and whether a board's agrees.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/base/elements.hpp"
#include "ingot/detail/base/ieee.hpp"
#include "ingot/detail/format/ports.hpp"

namespace ingot::INGOT_DETAIL {

struct StoredBytes {
  const char* data = nullptr;
  std::size_t size = 0;
};

struct StoredOutput {
  StoredBytes bytes;
  /// How far an element may be from the desk's; null where their bytes must be equal. Only a
  /// self-test that has one links floating-point arithmetic.
  bool (*is_near)(Type, const std::byte*, const std::byte*, double tolerance) = nullptr;
  double tolerance = 0;
};

/// A NaN is near any other, and an infinity only itself.
inline bool is_near(Type type, const std::byte* got, const std::byte* expected, double tolerance) {
  const double ours = read_real(got, type);
  const double theirs = read_real(expected, type);
  if (!is_finite(ours) || !is_finite(theirs)) {
    return is_nan(theirs) ? is_nan(ours)
                          : same_bits<std::uint64_t>(ours) == same_bits<std::uint64_t>(theirs);
  }
  return ours <= theirs + tolerance && theirs <= ours + tolerance;
}

inline Error self_test_failure() {
  return Error(ErrorCode::failed_self_test) << "self-test: ";
}

/// An integer of up to 32 bits in decimal, and any other element by its bits.
inline Error& describe_element(Error& error, Type type, const std::byte* element) {
  const std::size_t size = size_of(type);
  if (is_float(type) || size > sizeof(std::uint32_t)) {
    error << "0x";
    for (std::size_t digit = 2 * size; digit-- > 0;) {
      const auto byte = static_cast<unsigned>(element[digit / 2]);
      error << std::string_view(&"0123456789abcdef"[byte >> digit % 2 * 4 & 15U], 1);
    }
    return error;
  }
  const bool is_signed = type == Type::Int8 || type == Type::Int16 || type == Type::Int32;
  const bool is_negative = is_signed && element[size - 1] >= std::byte{0x80};
  std::uint32_t bits = is_negative ? ~std::uint32_t{0} : 0;
  std::memcpy(&bits, element, size);
  return error << (is_negative ? "-" : "") << std::size_t{is_negative ? 0 - bits : bits};
}

/// The error names the first element that differs, by its place in row-major order.
INGOT_NOINLINE inline Status check_output(const TensorInfo& info, Span<const std::byte> got,
                                          const StoredOutput& stored) {
  const std::size_t size = size_of(info.type);
  Error error = self_test_failure();
  error << "output '" << quotable(info.name, 80) << "' has ";
  if (got.size() != stored.bytes.size) {
    return error << got.size() / size << " elements, but the desk had " << stored.bytes.size / size;
  }
  for (std::size_t at = 0; at < got.size(); at += size) {
    const std::byte* const ours = got.data() + at;
    const auto* const theirs = reinterpret_cast<const std::byte*>(stored.bytes.data + at);
    if (std::memcmp(ours, theirs, size) != 0 &&
        (stored.is_near == nullptr || !stored.is_near(info.type, ours, theirs, stored.tolerance))) {
      describe_element(error, info.type, ours) << " at element " << at / size;
      return describe_element(error << ", but the desk had ", info.type, theirs);
    }
  }
  return {};
}

}  // namespace ingot::INGOT_DETAIL
