#pragma once

// What the commands print for people. Names come from models, so their control characters are
// escaped.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/plans.hpp"

namespace ingot::cli {

std::string printable(std::string_view text);

/// "float32 [1, 3, 224, 224]".
std::string describe(Type type, const compiler::Shape& shape);

/// A plan's inputs, outputs, sizes and repairs.
void print_summary(const engine::Session& session);

using Row = std::vector<std::string>;

/// `alignments` has '<' or '>' for each column.
void print_table(std::string_view alignments, const std::vector<Row>& rows);

/// A line per step. `figures` holds further columns: their headings, and then a row for each step.
void print_steps(const std::vector<StepSummary>& steps, const std::vector<Row>& figures = {});

}  // namespace ingot::cli
