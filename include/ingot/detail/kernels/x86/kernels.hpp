#pragma once

// The kernels of SSE2, AVX2 and AVX-512, as tuned.hpp takes them.

#include "ingot/detail/kernels/simd/int16_conv.hpp"
#include "ingot/detail/kernels/simd/int16_depthwise.hpp"
#include "ingot/detail/kernels/simd/int16_elementwise.hpp"
#include "ingot/detail/kernels/simd/int16_lookup.hpp"
#include "ingot/detail/kernels/simd/int8_bilinear.hpp"
#include "ingot/detail/kernels/simd/int8_conv.hpp"
#include "ingot/detail/kernels/simd/int8_depthwise.hpp"
#include "ingot/detail/kernels/simd/int8_elementwise.hpp"
#include "ingot/detail/kernels/simd/int8_maximum.hpp"
#include "ingot/detail/kernels/x86/int8_lookup.hpp"

#if defined(INGOT_AVX2)
#include "ingot/detail/kernels/x86/depthwise_avx2.hpp"
#include "ingot/detail/kernels/x86/gemm_avx2.hpp"
#include "ingot/detail/kernels/x86/int8_conv_avx2.hpp"
#include "ingot/detail/kernels/x86/int8_depthwise_avx2.hpp"
#endif
