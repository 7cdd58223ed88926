#pragma once

// For a model that decodes and suppresses its own boxes, and gives a row for each face.

#include <string>
#include <vector>

#include "decoder.hpp"
#include "outputs.hpp"

namespace face_detect {

/// What `Settings::columns` may hold.
std::vector<std::string> column_names();

/// With no `Settings::columns`, it assumes those that are usual for the outputs' widths.
Decoder bind_rows(Network& network, Outputs& outputs, const Settings& settings);

}  // namespace face_detect
