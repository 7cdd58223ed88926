#pragma once

// What simd/int16_conv.hpp asks for, on NEON.

#include "ingot/detail/kernels/isa.hpp"

#if defined(INGOT_AARCH64) && defined(__ARM_FEATURE_DOTPROD)
#include "ingot/detail/kernels/aarch64/int16_split_products.hpp"
#else
#include "ingot/detail/kernels/neon/int16_lane_products.hpp"
#endif
