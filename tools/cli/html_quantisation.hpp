#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/plans.hpp"
#include "compiler/write/stored_report.hpp"

namespace ingot::cli {

/// The page's pictures of what calibration measured, and of each step's precision. They are empty
/// for a plan that is not quantised.
std::string quantisation_sections(const std::vector<StepSummary>& steps,
                                  const std::optional<compiler::TotalledReport>& report);

}  // namespace ingot::cli
