// From reset to main(), and the layout of RAM that sections.ld gives.

#include <algorithm>
#include <cstdint>

#include "board.hpp"

extern "C" {
extern std::uint32_t board_stack_limit[], board_stack_top[];
extern std::uint32_t board_data[], board_data_end[], board_data_image[];
extern std::uint32_t board_bss[], board_bss_end[], board_ram_end[];

// C++ lets nothing call main() by that name.
int board_main() asm("main");

[[noreturn]] void board_reset() {
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
  constexpr std::uint32_t full_access = 0xFU << 20U;
  board::device_register(0xE000ED88) = full_access;  // CPACR, for the FPU and Helium
  asm volatile("dsb\n isb" ::: "memory");
#endif
  std::copy_n(board_data_image, board_data_end - board_data, board_data);
  std::fill(board_bss, board_bss_end, 0);
  board::start_timer();
  board::exit(board_main() == 0);
}
}

namespace board {
namespace {

void fault() {
  require(false, "the core took a fault");
}

struct Vectors {
  const void* stack;
  void (*reset)();
  void (*non_maskable_interrupt)();
  // Every other fault is left disabled, and so becomes this one.
  void (*hard_fault)();
};

__attribute__((section(".vectors"), used))
const Vectors vectors{board_stack_top, board_reset, fault, fault};

constexpr std::uint32_t paint = 0xA5C3E187;
const std::uint32_t* painted_from = nullptr;

}  // namespace

Span<std::byte> free_ram() {
  return {reinterpret_cast<std::byte*>(board_bss_end),
          static_cast<std::size_t>(board_ram_end - board_bss_end) * sizeof(std::uint32_t)};
}

void paint_stack() {
  std::uint32_t* top = nullptr;
  asm volatile("mov %0, sp" : "=r"(top));
  for (volatile std::uint32_t* word = board_stack_limit; word < top; ++word) {
    *word = paint;
  }
  painted_from = top;
}

std::size_t stack_used() {
  const volatile std::uint32_t* word = board_stack_limit;
  while (*word == paint) {
    ++word;
  }
  return static_cast<std::size_t>(painted_from - word) * sizeof *word;
}

}  // namespace board
