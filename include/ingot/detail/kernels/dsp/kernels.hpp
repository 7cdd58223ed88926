#pragma once

// The kernels of Cortex-M cores with the DSP extension, as tuned.hpp takes them.

#include "ingot/detail/kernels/dsp/int16_conv.hpp"
#include "ingot/detail/kernels/dsp/int16_depthwise.hpp"
#include "ingot/detail/kernels/dsp/int16_dot.hpp"
#include "ingot/detail/kernels/dsp/int16_elementwise.hpp"
#include "ingot/detail/kernels/dsp/int8_conv.hpp"
#include "ingot/detail/kernels/dsp/int8_depthwise.hpp"
#include "ingot/detail/kernels/dsp/int8_elementwise.hpp"
#include "ingot/detail/kernels/dsp/int8_maximum.hpp"
