#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/session.hpp"

namespace ingot::cli {

/// Values for a plan's inputs, by name.
using Inputs = std::map<std::string, compiler::Array>;

/// Reads the file of each NAME=FILE, and checks it against the plan. Where the plan has one input,
/// FILE alone will do.
Inputs read_inputs(engine::Session& session, const std::vector<std::string>& assignments);

/// Adds the same made-up values every time for each input that is needed and absent.
void add_seeded_inputs(const Plan& plan, Inputs& inputs);

/// The values must last until the next run has ended.
void set_inputs(engine::Session& session, const Inputs& inputs);

}  // namespace ingot::cli
