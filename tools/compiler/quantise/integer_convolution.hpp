#pragma once

#include <optional>

#include "compiler/quantise/rounding.hpp"

namespace ingot::compiler {

/// The integer form of a Conv node, or no value. Without a rounding it gives Int32 sums.
Value integer_convolution(Rewriter& rewriter, const Producer& node,
                          std::optional<Rounding> rounding);

}  // namespace ingot::compiler
