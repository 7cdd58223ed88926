#pragma once

// What the commands print for people. Names come from models, so their control characters are
// escaped.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/plans.hpp"
#include "compiler/refusal.hpp"

namespace ingot::cli {

using compiler::printable;

/// "float32 [1, 3, 224, 224]".
std::string describe(Type type, const compiler::Shape& shape);
/// "'h' int16 [1, 64], scale 0.001, zero point 0": a port's values, in that shape.
std::string describe(const TensorInfo& port, const compiler::Shape& shape);

/// "60x80x16 60x80x4:int8@3". Constants are left out: the shape of packed weights says little.
std::string describe(const std::vector<detail::schema::Operand>& operands);
/// "Conv 3x3/2 tile 16".
std::string describe_kind(const StepSummary& step);
/// A line for each input and output.
std::vector<std::string> describe_ports(const Plan& plan);
/// "12 bytes", "1.5 KiB".
std::string rounded_bytes(std::size_t bytes);

/// A plan's inputs, outputs, sizes and repairs.
void print_summary(const engine::Session& session);

/// Writes "KIND: message" to standard error, with any further lines indented; nothing if it is
/// empty.
void print_message(std::string_view kind, const std::string& message);

/// Says on standard error if the plan will run on portable kernels, and what would help.
void note_slowdown(const engine::Session& session);

using Row = std::vector<std::string>;

/// `alignments` has '<' or '>' for each column.
void print_table(std::string_view alignments, const std::vector<Row>& rows);

/// A line per step. `figures` holds further columns: their headings, and then a row for each step.
void print_steps(const std::vector<StepSummary>& steps, const std::vector<Row>& figures = {});

}  // namespace ingot::cli
