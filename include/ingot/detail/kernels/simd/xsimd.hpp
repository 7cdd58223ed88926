#pragma once

// xsimd as a system header, wherever it lies. Otherwise Clang refuses parts that no kernel uses,
// under -fno-exceptions, and warns of others under -ffast-math.
#pragma GCC system_header

#if defined(__AVX512F__)
#include "ingot/detail/kernels/x86/intrinsics.hpp"
#endif

#include <xsimd/xsimd.hpp>

#if XSIMD_VERSION_MAJOR < 8
#error "Ingot needs xsimd 8.1 or later; put the copy that comes with it first on the include path"
#endif
