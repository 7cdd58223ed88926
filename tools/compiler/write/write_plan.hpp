#pragma once

#include "compiler/aligned_bytes.hpp"
#include "compiler/program/program.hpp"
#include "compiler/quantise/report.hpp"

namespace ingot::compiler {

/// Stores a program whose buffers have been placed. It frees each constant as it goes.
AlignedBytes write_plan(Program program, const CalibrationReport& report = {});

}  // namespace ingot::compiler
