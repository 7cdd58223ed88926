#pragma once

#include <filesystem>
#include <vector>

#include "compiler/options.hpp"

namespace ingot::files {

/// Whether a file of that name is taken for a picture.
bool is_picture_name(const std::filesystem::path& path);

/// The samples in a folder, in the order of their names: pictures, and .npy files that hold one
/// sample or a stack of them. With several inputs, each has a subfolder of its name or its number.
compiler::Calibration::Samples open_samples(
    const std::filesystem::path& folder, const std::vector<compiler::Calibration::Input>& inputs);

}  // namespace ingot::files
