// How the interpreter reports failure: as a value, which the compiler warns of ignoring.
//
//     std::size_t index_or_zero(const ingot::Result<std::size_t>& index, void (*log)(const char*))
//     {
//       if (!index) {
//         log(index.error().message());
//         return 0;
//       }
//       return *index;
//     }
//
// A message is one line, cut at 221 bytes, with no control characters. It lies in its `Error`, and
// lasts as long as that does.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace ingot {

/// What a program may act on. `Error::message` has the particulars.
enum class ErrorCode : std::uint8_t {
  none,              ///< Success.
  damaged_plan,      ///< Not a plan, cut short, corrupt, or failing verification.
  newer_plan,        ///< Written in a later format than this interpreter reads.
  missing_kernel,    ///< The plan needs a kernel that this build left out.
  bad_memory,        ///< The arena or the plan is too small or misaligned.
  unknown_tensor,    ///< No input or output has that name.
  wrong_tensor,      ///< The wrong type, shape or size, or an input that was never supplied.
  bad_index,         ///< An index computed from the input is out of range.
  lost_state,        ///< Something else, such as another net, overwrote state or a paused run.
  overflow,          ///< A plan compiled with --float16 met a value beyond 65,504.
  bad_length,        ///< A length that depends on the data passes its bound, or does not fit.
  failed_self_test,  ///< An output of the exported self-test is not the desk's.
};

class Error;
namespace INGOT_DETAIL {
inline Error& operator<<(Error& error, std::string_view text);
}

/// What went wrong, as a code and one line of text. It owns its text and allocates nothing.
class Error {
 public:
  INGOT_PER_BUILD Error() { text_[0] = '\0'; }
  INGOT_PER_BUILD explicit Error(ErrorCode code) : code_(code) { text_[0] = '\0'; }

  INGOT_PER_BUILD ErrorCode code() const { return code_; }
  INGOT_PER_BUILD const char* message() const { return text_; }

 private:
  friend Error& detail::operator<<(Error& error, std::string_view text);

  static constexpr std::uint8_t capacity = 221;
  ErrorCode code_ = ErrorCode::none;
  std::uint8_t length_ = 0;
  char text_[capacity + 1];
};

namespace INGOT_DETAIL {

/// Stops the program at a mistake of its own, with one instruction and whatever NDEBUG says.
__attribute__((always_inline)) inline void trap_unless(bool condition) {
  if (!condition) {
    __builtin_trap();
  }
}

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

/// This spares firmware the code that makes a view at each call.
inline Error& operator<<(Error& error, const char* text) {
  for (; *text != '\0'; ++text) {
    error << std::string_view(text, 1);
  }
  return error;
}

inline Error& operator<<(Error&& error, std::string_view text) {
  return error << text;
}

inline Error& operator<<(Error&& error, const char* text) {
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

}  // namespace INGOT_DETAIL

/// Success, which is true, or an error.
class [[nodiscard]] Status {
 public:
  INGOT_PER_BUILD Status() = default;
  INGOT_PER_BUILD Status(const Error& error) : error_(error) {}

  INGOT_PER_BUILD explicit operator bool() const { return error_.code() == ErrorCode::none; }
  INGOT_PER_BUILD const Error& error() const { return error_; }

 private:
  Error error_;
};

/// A value or an error. Test it first: to use the value of one that failed stops the program.
template <class T>
class [[nodiscard]] Result : public Status {
 public:
  INGOT_PER_BUILD Result(T value) : value_(static_cast<T&&>(value)) {}
  INGOT_PER_BUILD Result(const Error& error) : Status(error) {}

  INGOT_PER_BUILD T& operator*() { return *operator->(); }
  INGOT_PER_BUILD const T& operator*() const { return *operator->(); }
  INGOT_PER_BUILD T* operator->() {
    detail::trap_unless(static_cast<bool>(*this));
    return &value_;
  }
  INGOT_PER_BUILD const T* operator->() const {
    detail::trap_unless(static_cast<bool>(*this));
    return &value_;
  }

 private:
  T value_{};
};

}  // namespace ingot

#endif
#include "ingot/detail/config/epilogue.hpp"
