#pragma once

// xsimd as a system header, wherever it lies. Otherwise Clang refuses parts that no kernel uses,
// under -fno-exceptions, and warns of others under -ffast-math.
#pragma GCC system_header

#pragma GCC diagnostic push
#if defined(__AVX512F__) && !defined(__clang__)
// GCC 12 warns of the operands that its own AVX-512 intrinsics leave undefined on purpose.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop

#if XSIMD_VERSION_MAJOR < 8
#error "Ingot needs xsimd 8.1 or later; put the copy that comes with it first on the include path"
#endif
