#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/board_profile.hpp"
#include "cli/plans.hpp"
#include "cli/timing.hpp"
#include "engine/session.hpp"

namespace ingot::cli {

/// One page about a plan, which needs no other file and runs no script. A timing must have steps.
std::string html_report(std::string_view title, const engine::Session& session, Kernels kernels,
                        const std::optional<Timing>& timing,
                        const std::optional<BoardProfile>& board);

}  // namespace ingot::cli
