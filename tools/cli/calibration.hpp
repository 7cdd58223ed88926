#pragma once

// What --int8 reads and prints.

#include <filesystem>

#include "compiler/compile.hpp"

namespace ingot::cli {

/// Its progress goes to standard error.
compiler::Calibration calibration_from(const std::filesystem::path& folder);

/// Prints nothing for a model that was not calibrated.
void print_report(const compiler::CalibrationReport& report);

}  // namespace ingot::cli
