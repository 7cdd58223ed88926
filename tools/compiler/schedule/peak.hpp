#pragma once

#include <string>

#include "compiler/program/program.hpp"

namespace ingot::compiler {

/// Names the largest of the buffers that are live when the most bytes are.
std::string describe_peak(const Program& program);

}  // namespace ingot::compiler
