#pragma once

// The kernels of Cortex-M cores with neither the DSP extension nor Helium, as tuned.hpp takes them.

#include "ingot/detail/kernels/thumb/int16_conv.hpp"
#include "ingot/detail/kernels/thumb/int8_conv.hpp"
#include "ingot/detail/kernels/thumb/int8_depthwise.hpp"
