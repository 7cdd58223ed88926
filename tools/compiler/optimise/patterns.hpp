#pragma once

// What the passes that fold arithmetic into convolutions look for.

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/optimise/rewriter.hpp"

namespace ingot::compiler {

/// The producer of `x`, or of the tensor that it reshapes, if nothing else needs either.
Producer sole_origin(Rewriter& rewriter, Value x);

/// Adds a changed copy of a node under the node's own name.
Value redo(const Producer& node, Op op, const Values& inputs);

/// If `x` is seen as pixels of so many channels, the value of `constant` that each channel meets.
std::optional<std::vector<float>> per_channel(Value constant, Value x, std::int64_t channels);

/// Takes a margin of `fill` into the window; returns the image without it, or no value.
Value absorb_padding(Rewriter& rewriter, Value image, float fill, Window& window);

/// x * scale + shift, per channel.
struct Affine {
  Value x;
  std::vector<float> scale;
  std::vector<float> shift;
};

/// The input of a sum, difference, product or quotient whose other input is a constant.
Value affine_argument(const Producer& node);
/// Such a node, if its constant is finite and the same for every pixel.
std::optional<Affine> as_affine(const Producer& node, std::int64_t channels);

}  // namespace ingot::compiler
