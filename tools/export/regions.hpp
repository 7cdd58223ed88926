#pragma once

#include <vector>

#include "export/templates.hpp"
#include "ingot/plan.hpp"

namespace ingot::exporter {

/// Adds the fields that state, in both languages, what the plans need of each region.
void add_region_fields(const std::vector<Plan>& plans, Fields& fields);

}  // namespace ingot::exporter
