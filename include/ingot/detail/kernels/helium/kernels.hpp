#pragma once

// The kernels of Cortex-M cores with Helium, as tuned.hpp takes them.

#include "ingot/detail/kernels/helium/int16_conv.hpp"
#include "ingot/detail/kernels/helium/int16_dot.hpp"
#include "ingot/detail/kernels/helium/int16_elementwise.hpp"
#include "ingot/detail/kernels/helium/int8_conv.hpp"
#include "ingot/detail/kernels/helium/int8_depthwise.hpp"
#include "ingot/detail/kernels/helium/int8_elementwise.hpp"
#include "ingot/detail/kernels/helium/int8_maximum.hpp"
#include "ingot/detail/kernels/simd/int16_depthwise.hpp"
