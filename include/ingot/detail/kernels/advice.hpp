#pragma once

// If this source file has only the portable kernels, INGOT_PORTABLE_CURE says what would help.

#include "ingot/detail/kernels/isa.hpp"

// Whether this file says when a plan will be slow. Under `ingot_add_model`, one speaks for all.
#if defined(INGOT_BEST_KERNELS) || !(defined(INGOT_KERNELS_ELSEWHERE) || defined(INGOT_OWN_CODE))
#define INGOT_ADVISES 1
#endif

#if defined(INGOT_UNTUNED)
#if defined(INGOT_PORTABLE)
#define INGOT_PORTABLE_CURE "build without INGOT_PORTABLE"
#elif defined(__arm__) && defined(__ARM_FP)
#define INGOT_PORTABLE_CURE "if the processor has NEON, build with -march=armv7-a -mfpu=neon"
#elif defined(__arm__)
#define INGOT_PORTABLE_CURE                                                          \
  "build with the processor's -mcpu, and if it has NEON with -mfpu=neon and a hard " \
  "or softfp -mfloat-abi"
#elif defined(__aarch64__)
#define INGOT_PORTABLE_CURE "build without +nosimd and -mgeneral-regs-only"
#elif defined(__i386__) || defined(__x86_64__)
#define INGOT_PORTABLE_CURE "build with -msse2, or better -mavx2 -mfma"
#else
#define INGOT_PORTABLE_CURE "Ingot has no others for this processor"
#endif
#endif
