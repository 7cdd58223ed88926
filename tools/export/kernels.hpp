#pragma once

// The lists of kernels in an exported header.

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ingot/plan.hpp"

namespace ingot::exporter {

using Kinds = std::set<detail::schema::Op>;

Kinds kinds_of(const Plan& plan);

/// The kind that `ingot inspect` shows by that name, or every kind for "all". Empty for any other.
Kinds kinds_named(std::string_view name);

/// The type that verifies and runs any plan with steps of the plans' kinds, or of those of `room`.
std::string kernels_for_updates(const std::vector<Plan>& plans, Kinds room);

/// The type that runs just these plans. With `keeps_variants`, it shares all its kernels with the
/// other.
std::string linked_kernels(const std::vector<Plan>& plans, bool keeps_variants);

}  // namespace ingot::exporter
