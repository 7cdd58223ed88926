#pragma once

#include <cstddef>

#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {

/// Adds the step that makes an input's image from a camera's frame.
ProgramPort lower_camera(Lowering& lowering, std::size_t index);

}  // namespace ingot::compiler
