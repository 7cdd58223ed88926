#pragma once

#include "ingot/detail/config/build.hpp"

// Register tiles only stay in registers if their loops are unrolled and their helpers inlined.
#define INGOT_INLINE inline __attribute__((always_inline))
#define INGOT_LAMBDA __attribute__((always_inline))
#define INGOT_NOINLINE __attribute__((noinline))
#define INGOT_UNROLL _Pragma("GCC unroll 64")
