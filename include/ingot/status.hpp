#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace ingot {

enum class ErrorCode : std::uint8_t {
  none,
  damaged_plan,    ///< Not a plan, cut short, corrupt, or failing verification.
  newer_plan,      ///< Written in a later format than this interpreter reads.
  missing_kernel,  ///< The plan needs a kernel that this build left out.
  bad_memory,      ///< The arena or the plan is too small or misaligned.
  unknown_tensor,  ///< No input or output has that name.
  wrong_tensor,    ///< The wrong type, shape or size, or an input that was never supplied.
  bad_index,       ///< An index computed from the input is out of range.
};

class Error;
namespace detail {
inline Error& operator<<(Error& error, std::string_view text);
}

/// What went wrong, as a code and one line of text. It owns its text and allocates nothing.
class Error {
 public:
  Error() { text_[0] = '\0'; }
  explicit Error(ErrorCode code) : code_(code) { text_[0] = '\0'; }

  ErrorCode code() const { return code_; }
  const char* message() const { return text_; }

 private:
  friend Error& detail::operator<<(Error& error, std::string_view text);

  static constexpr std::uint8_t capacity = 221;
  ErrorCode code_ = ErrorCode::none;
  std::uint8_t length_ = 0;
  char text_[capacity + 1];
};

namespace detail {

/// Appends to the message, which is cut at its capacity. Control characters become '?'.
inline Error& operator<<(Error& error, std::string_view text) {
  for (const char letter : text) {
    if (error.length_ < Error::capacity) {
      const bool control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
      error.text_[error.length_++] = control ? '?' : letter;
    }
  }
  error.text_[error.length_] = '\0';
  return error;
}

inline Error& operator<<(Error&& error, std::string_view text) {
  return error << text;
}

inline Error& operator<<(Error& error, std::size_t number) {
  char digits[20];
  std::size_t first = sizeof digits;
  do {
    digits[--first] = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  return error << std::string_view(digits + first, sizeof digits - first);
}

}  // namespace detail

/// Success, which is true, or an error.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(const Error& error) : error_(error) {}

  explicit operator bool() const { return error_.code() == ErrorCode::none; }
  const Error& error() const { return error_; }

 private:
  Error error_;
};

/// A value or an error. Test it before using the value.
template <class T>
class [[nodiscard]] Result : public Status {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(const Error& error) : Status(error) {}

  T& operator*() { return value_; }
  const T& operator*() const { return value_; }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }

 private:
  T value_{};
};

}  // namespace ingot
