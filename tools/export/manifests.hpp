#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "export/templates.hpp"

namespace ingot::exporter {

/// What Make, CMake, Zephyr, PlatformIO and Arduino need to build the models of a folder, of which
/// there is at least one. Their names come from `model_identifier`.
std::vector<File> manifest_files(std::string_view folder_name, const std::set<std::string>& models);

}  // namespace ingot::exporter
