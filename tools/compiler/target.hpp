#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ingot/detail/catalogue/targets.hpp"

namespace ingot::compiler {

namespace catalogue = detail::catalogue;
using catalogue::Target;

std::vector<std::string> target_names();

/// An empty name gives the host's best. Refuses an unknown one.
const Target& find_target(std::string_view name);

/// Floats in one of the target's vectors.
std::int64_t float_lanes(const Target& target);

/// The best that this processor has.
std::string_view host_instruction_set();

}  // namespace ingot::compiler
