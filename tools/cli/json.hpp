#pragma once

// What the commands print for programs. Bytes of a name that are not UTF-8 become U+FFFD.

#include <optional>

#include "cli/board_profile.hpp"
#include "cli/plans.hpp"
#include "cli/timing.hpp"
#include "compiler/import/import.hpp"
#include "compiler/write/stored_report.hpp"
#include "engine/session.hpp"

namespace ingot::cli {

void print_json(const engine::Session& session, Kernels kernels,
                const std::optional<compiler::TotalledReport>& report,
                const std::optional<BoardProfile>& board);
void print_json(const engine::Session& session, const Timing& timing);
void print_json(const compiler::ModelDescription& model,
                const std::optional<compiler::TotalledReport>& report);

}  // namespace ingot::cli
