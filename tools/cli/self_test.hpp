#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/session.hpp"
#include "export/self_test.hpp"

namespace ingot::cli {

/// Runs the first plan on the files of `inputs`, or on made-up values, and keeps what a board is to
/// give. `share` replaces the share of an output's largest value by which floats may be off. It
/// warns if any of the plans would fail the test on this machine's best kernels.
exporter::SelfTest record_self_test(std::vector<engine::Session>& sessions,
                                    const std::vector<std::string>& inputs,
                                    std::optional<double> share);

}  // namespace ingot::cli
