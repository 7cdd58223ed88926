#pragma once

// What the passes over quantised graphs look for.

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/optimise/rewriter.hpp"

namespace ingot::compiler {

/// Int8 or Int16 values, and what they mean.
struct Quantised {
  Value bytes;
  Quantisation meaning;
};

/// What `x` is dequantised from; or for a constant, bytes that would give it.
std::optional<Quantised> quantised_form(Rewriter& rewriter, Value x);

/// Int16 values divided by 2 to the power `bits`, for a node whose sums could otherwise overflow.
/// The zero point becomes 0, so no value is further from it than 2 to the power 16 - `bits`.
Quantised coarser(const Quantised& x, int bits);

/// The farthest that a value can be from its zero point.
std::int64_t reach_of(Quantisation meaning);

/// The whole numbers, within these bounds, whose ratio is nearest to that of two positive reals.
std::array<std::int32_t, 2> nearest_ratio(double a, double b, std::int32_t most_a,
                                          std::int32_t most_b);

/// Rounds weights to whole numbers of which `whole` make 1, so that those of each output keep their
/// sum. Returns the largest sum of their magnitudes, or 2^24 if that is beyond 16 bits.
std::int64_t make_whole(Sampling& axis, double whole);

/// The fewest equal steps from zero to the largest magnitude such that every value lies on one, if
/// 255 are enough. Folding turns quantised constants into floats; this finds their integers again.
std::optional<int> count_steps(Span<const float> values);

float largest_magnitude(Span<const float> values);

/// What Quantise gives for one number.
std::int32_t quantised_value(float value, Quantisation to);

/// Whether the node only moves or picks elements, of its first `data_inputs`.
bool only_moves(const Producer& node);
std::size_t data_inputs(const Producer& node);
/// A Scatter's constant indices lie between its two inputs of data.
bool is_indices(const Producer& node, std::ptrdiff_t input);

/// Whether each element of the result is one and the same function of one element of one tensor.
bool is_function_of_one(const Producer& node);

/// x times the hard sigmoid of x times `gains`, which is a constant with no negative element.
struct GatedSwish {
  Value x;
  Value gains;
  Values inner;
};
/// The pattern that ends in this node.
std::optional<GatedSwish> as_gated_swish(Rewriter& rewriter, const Producer& node);

/// The square root of the squares of two tensors plus a constant, which is not negative.
struct Magnitude {
  Values sides;
  float constant = 0;
  Values inner;
};
/// Likewise.
std::optional<Magnitude> as_magnitude(Rewriter& rewriter, const Producer& node);

/// For each tensor of a float graph, whether it lies within one of those two patterns, whose inner
/// tensors nothing else needs. A pattern becomes one integer node if its inputs and result are
/// quantised, and its inner tensors are not.
std::vector<bool> find_inner_tensors(const Graph& graph);

/// A reduction as a pool: the image, and the window that covers the reduced axes.
std::pair<Value, Window> as_pool(Value x, const op::Reduce& reduction);

}  // namespace ingot::compiler
