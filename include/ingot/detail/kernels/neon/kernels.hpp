#pragma once

// The kernels of ARMv7 and AArch64, as tuned.hpp takes them.

#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/neon/gemm_armv7.hpp"
#include "ingot/detail/kernels/neon/int16_strips.hpp"
#include "ingot/detail/kernels/neon/int8_binary.hpp"
#include "ingot/detail/kernels/neon/int8_depthwise.hpp"
#include "ingot/detail/kernels/neon/int8_lookup.hpp"
#include "ingot/detail/kernels/neon/interleave.hpp"
#include "ingot/detail/kernels/simd/int16_conv.hpp"
#include "ingot/detail/kernels/simd/int16_elementwise.hpp"
#include "ingot/detail/kernels/simd/int16_lookup.hpp"
#include "ingot/detail/kernels/simd/int8_bilinear.hpp"
#include "ingot/detail/kernels/simd/int8_conv.hpp"
#include "ingot/detail/kernels/simd/int8_depthwise.hpp"
#include "ingot/detail/kernels/simd/int8_elementwise.hpp"
#include "ingot/detail/kernels/simd/int8_maximum.hpp"

#if defined(INGOT_AARCH64)
#include "ingot/detail/kernels/aarch64/kernels.hpp"
#endif
