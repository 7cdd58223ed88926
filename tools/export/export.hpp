#pragma once

// A plan as source files that a firmware project can take as they are.

#include <cstddef>
#include <string>
#include <vector>

#include "export/additions.hpp"
#include "export/kernels.hpp"
#include "ingot/plan.hpp"

namespace ingot::exporter {

/// NAME.hpp, NAME.h and NAME.cpp for a verified plan, or for those of one model for several
/// targets. `name` comes from `model_identifier`. Updates may also have steps of the kinds in
/// `room`.
std::vector<File> model_files(const std::vector<Span<const std::byte>>& plan_bytes,
                              const std::string& name, const Kinds& room,
                              const Additions& additions);

/// The interpreter's headers, those that they include on the plan's target, and their licences.
std::vector<File> library_files(const Plan& plan);

}  // namespace ingot::exporter
