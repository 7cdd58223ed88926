#pragma once

// Whatever needs x86's intrinsics gets them here first.

#pragma GCC diagnostic push
#if defined(__AVX512F__) && !defined(__clang__)
// GCC 12 warns of the operands that its own AVX-512 intrinsics leave undefined on purpose.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
