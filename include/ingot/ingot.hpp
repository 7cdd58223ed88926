#pragma once

// Ingot's interpreter. Define INGOT_PORTABLE to build it without SIMD, and so without xsimd.

#include "ingot/interpreter.hpp"
#include "ingot/plan.hpp"
#include "ingot/run_options.hpp"
#include "ingot/span.hpp"
#include "ingot/status.hpp"
#include "ingot/tensor.hpp"
#include "ingot/type.hpp"
