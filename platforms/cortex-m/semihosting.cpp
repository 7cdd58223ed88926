// The host's console and files, by ARM's semihosting calls.

#include <cstring>
#include <initializer_list>
#include <iterator>
#include <type_traits>

#include "board.hpp"

namespace board {
namespace {

enum class Operation : std::uint8_t {
  open = 0x01,
  close = 0x02,
  write = 0x05,
  read = 0x06,
  length = 0x0C,
  exit = 0x20
};

std::int32_t call(Operation operation, std::initializer_list<std::uintptr_t> arguments) {
  // No call may come between these variables and the instruction, so this one is made first.
  const std::uintptr_t* const first = arguments.begin();
  register auto result asm("r0") = static_cast<std::int32_t>(operation);
  register const std::uintptr_t* block asm("r1") = first;
  asm volatile("bkpt 0xAB" : "+r"(result) : "r"(block) : "memory");
  return result;
}

template <class T>
std::uintptr_t word(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<std::uintptr_t>(value);
  } else {
    return static_cast<std::uintptr_t>(value);
  }
}

}  // namespace

void exit(bool succeeded) {
  constexpr std::uintptr_t application_exit = 0x20026;
  for (;;) {
    call(Operation::exit, {application_exit, succeeded ? 0U : 1U});
  }
}

void print(std::string_view text) {
  File(":tt", File::Mode::write)
      .write({reinterpret_cast<const std::byte*>(text.data()), text.size()});
}

void print(std::uint64_t number) {
  char digits[20];
  char* first = std::end(digits);
  do {
    *--first = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  print({first, static_cast<std::size_t>(std::end(digits) - first)});
}

void require(bool holds, const char* complaint) {
  if (!holds) {
    print("error: ", complaint, "\n");
    exit(false);
  }
}

File::File(const char* path, Mode mode)
    : handle_(call(Operation::open, {word(path), word(mode), std::strlen(path)})) {}

File::~File() {
  call(Operation::close, {word(handle_)});
}

std::size_t File::size() const {
  const std::int32_t length = call(Operation::length, {word(handle_)});
  require(length >= 0, "a file cannot be opened");
  return static_cast<std::size_t>(length);
}

void File::read(Span<std::byte> bytes) const {
  require(call(Operation::read, {word(handle_), word(bytes.data()), bytes.size()}) == 0,
          "a file is cut short");
}

void File::write(Span<const std::byte> bytes) const {
  // No complaint: it may be the console that has failed.
  if (call(Operation::write, {word(handle_), word(bytes.data()), bytes.size()}) != 0) {
    exit(false);
  }
}

}  // namespace board
