#pragma once

// Calibration's report, for people.

#include <optional>
#include <string>
#include <vector>

#include "cli/text.hpp"
#include "compiler/write/stored_report.hpp"

namespace ingot::cli {

/// A plan's report, if it has one. One that is damaged gets a warning, as the plan still runs.
std::optional<compiler::TotalledReport> report_of(const Plan& plan);

/// "31.2 dB", or "exact".
std::string describe_decibels(double decibels);
/// How many samples there were, and which of them the figures come from.
std::string describe_samples(const compiler::CalibrationReport& report);
/// What there is to say of an output beside its decibels; it may be empty.
std::string remarks_on(const compiler::OutputFidelity& output,
                       const compiler::TotalledReport& report);
/// How many layers were promoted, and what that costs.
std::string describe_promotions(const compiler::TotalledReport& report);
/// Headings, and a row for each of the first `most`. The names are printable.
std::vector<Row> promotion_rows(const compiler::TotalledReport& report, std::size_t most);

/// Its warnings go to standard error. Prints nothing for a model that was not calibrated.
void print_report(const std::optional<compiler::TotalledReport>& report);

}  // namespace ingot::cli
