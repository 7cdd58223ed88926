#pragma once

// What firmware gets from an emulated board: the host's console and files, through semihosting,
// and exact counts of instructions and of stack. main()'s result becomes QEMU's exit status.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "ingot/span.hpp"

namespace board {

using ingot::Span;

[[noreturn]] void exit(bool succeeded);

/// Writes to the host's standard output.
void print(std::string_view text);
void print(std::uint64_t number);

template <class First, class Second, class... Rest>
void print(const First& first, const Second& second, const Rest&... rest) {
  print(first);
  print(second, rest...);
}

/// Unless it holds, prints the complaint and ends the program.
void require(bool holds, const char* complaint);

/// A file of the host's, relative to the folder where QEMU was started.
class File {
 public:
  enum class Mode : std::uint8_t { read = 1, write = 5 };

  File(const char* path, Mode mode);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  explicit operator bool() const { return handle_ != -1; }
  std::size_t size() const;
  /// Each ends the program unless it moves all of the bytes.
  void read(Span<std::byte> bytes) const;
  void write(Span<const std::byte> bytes) const;

 private:
  std::int32_t handle_;
};

/// The RAM that the program's variables leave free, aligned to 64 bytes.
Span<std::byte> free_ram();

inline volatile std::uint32_t& device_register(std::uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a device has only its address.
  return *reinterpret_cast<volatile std::uint32_t*>(address);
}

/// The board's timer. It wraps after about 10^9 instructions, so subtract two readings.
void start_timer();
std::uint32_t ticks();
std::uint64_t instructions_in(std::uint64_t ticks);

/// Fills the stack below the caller with a pattern; `stack_used` then tells how much was touched.
void paint_stack();
std::size_t stack_used();

}  // namespace board
