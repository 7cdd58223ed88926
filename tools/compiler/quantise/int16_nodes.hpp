#pragma once

// The integer forms whose activations are each Int8 or Int16. Each function gives what a Quantise
// would, or no value.

#include "compiler/quantise/rounding.hpp"

namespace ingot::compiler {

/// Where `x` is a dequantised tensor that numbers have scaled, shifted and clamped.
Value int16_line(Rewriter& rewriter, Value x, Quantisation to);

/// Where the node, or the pattern that ends in it, has dequantised inputs.
Value int16_arithmetic(Rewriter& rewriter, const Producer& node, const Rounding& rounding);

/// Where `x` is any function of one dequantised tensor, element by element.
Value int16_lookup(Rewriter& rewriter, Value x, Quantisation to);

/// The integers of `x` times `scale` plus `shift`.
Value rescaled(const Quantised& x, double scale, double shift, const Rounding& rounding);

}  // namespace ingot::compiler
