#pragma once

// Calibration's report as a plan keeps it: in a few hundred bytes, since plans go into flash.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/quantise/report.hpp"
#include "ingot/plan.hpp"

namespace ingot::compiler {

/// A report whose lists may have been cut short, with what all its promotions come to.
struct TotalledReport : CalibrationReport {
  std::size_t promotion_count = 0;
  std::int64_t promotion_bytes = 0;
};

/// Nothing for the empty report of a model that was not calibrated.
std::optional<TotalledReport> totalled(const CalibrationReport& report);

/// As much of a layer's name as a plan keeps.
std::string_view stored_name(std::string_view name);

/// A FlatBuffer of report.fbs. `names` are those of the plan's outputs and then of its steps, as
/// they are stored.
std::vector<std::uint8_t> encode_report(const TotalledReport& report,
                                        std::vector<std::string_view> names);

/// Nothing for a plan that has none. Opening a plan does not verify its report, so this does, and
/// refuses one that is damaged.
std::optional<TotalledReport> stored_report(const Plan& plan);

}  // namespace ingot::compiler
