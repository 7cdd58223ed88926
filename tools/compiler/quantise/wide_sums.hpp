#pragma once

// The integer nodes whose sums have 64 bits. Each gives no value if the node has to stay float.

#include "compiler/quantise/rounding.hpp"

namespace ingot::compiler {

Value integer_matrix_product(Rewriter& rewriter, const Producer& node, const Rounding& rounding);
Value integer_normalisation(Rewriter& rewriter, const Producer& node, const Rounding& rounding);

}  // namespace ingot::compiler
