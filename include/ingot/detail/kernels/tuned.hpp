#pragma once

// The kernels that an instruction set may have its own form of. Each takes a family first, as in
// `convolve(Int8Family(), job, rows)`. portable/kernels.hpp lists them, and the kernels.hpp of this
// build's folder adds overloads that are a nearer match.

#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/portable/kernels.hpp"
#include INGOT_FOLDER(kernels.hpp)
