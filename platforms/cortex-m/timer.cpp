// A timer of each board, as a counter of instructions.

#include "board.hpp"

namespace board {

#if defined(BOARD_MICROBIT)

// TIMER0 of the nRF51.
constexpr std::uint64_t megahertz = 16;

void start_timer() {
  device_register(0x40008504) = 0;  // MODE: timer
  device_register(0x40008508) = 3;  // BITMODE: 32 bits
  device_register(0x40008510) = 0;  // PRESCALER
  device_register(0x40008000) = 1;  // TASKS_START
}

std::uint32_t ticks() {
  device_register(0x40008040) = 1;     // TASKS_CAPTURE[0]
  return device_register(0x40008540);  // CC[0]
}

#elif defined(BOARD_MPS3_AN547)

// The system counter of the SSE-300.
constexpr std::uint64_t megahertz = 32;

void start_timer() {
  device_register(0x58100000) = 1;  // CNTCR: enable
}

std::uint32_t ticks() {
  return device_register(0x58100008);  // CNTCV
}

#else

// Timer 0 of the CMSDK, which counts down.
#if defined(BOARD_MPS2_AN505)
constexpr std::uint64_t megahertz = 20;
constexpr std::uintptr_t timer = 0x50000000;
#else
constexpr std::uint64_t megahertz = 25;
constexpr std::uintptr_t timer = 0x40000000;
#endif

void start_timer() {
  device_register(timer + 8) = UINT32_MAX;  // RELOAD
  device_register(timer + 4) = UINT32_MAX;  // VALUE
  device_register(timer) = 1;               // CTRL: enable
}

std::uint32_t ticks() {
  return ~device_register(timer + 4);
}

#endif

std::uint64_t instructions_in(std::uint64_t ticks) {
  constexpr std::uint64_t nanoseconds_each = 128;  // as toolchain.cmake tells QEMU
  constexpr std::uint64_t ticks_per_thousand = nanoseconds_each * megahertz;
  return (ticks * 1000 + ticks_per_thousand / 2) / ticks_per_thousand;
}

}  // namespace board
