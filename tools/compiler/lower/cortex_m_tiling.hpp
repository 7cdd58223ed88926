#pragma once

#include <optional>

#include "compiler/lower/int8_tiling.hpp"

namespace ingot::compiler {

/// The tiling of an int8 convolution for a Cortex-M's kernels; none for another target.
std::optional<Int8Tiling> cortex_m_tiling(const Int8ConvShape& shape, const LowerOptions& options);

}  // namespace ingot::compiler
