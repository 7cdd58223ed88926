#pragma once

#include <string>
#include <vector>

#include "engine/feeds.hpp"

namespace ingot::cli {

/// Reads the file of each NAME=FILE, and checks it against the plan. Where the plan has one input,
/// FILE alone will do.
engine::Feeds read_inputs(const Plan& plan, const std::vector<std::string>& assignments);

/// Adds the same made-up values every time for each input that is needed and absent.
void add_seeded_inputs(const Plan& plan, engine::Feeds& feeds);

}  // namespace ingot::cli
