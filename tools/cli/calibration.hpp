#pragma once

// What --int8 reads, and says while it works.

#include <filesystem>

#include "compiler/options.hpp"

namespace ingot::cli {

/// Its progress goes to standard error.
compiler::Calibration calibration_from(const std::filesystem::path& folder);

}  // namespace ingot::cli
