#pragma once

// What the passes over quantised graphs look for.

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

/// The fewest equal steps from zero to the largest magnitude such that every value lies on one, if
/// 255 are enough. Folding turns quantised constants into floats; this finds their integers again.
std::optional<int> count_steps(Span<const float> values);

float largest_magnitude(Span<const float> values);

/// What Quantise gives for one number.
std::int32_t quantised_value(float value, Quantisation to);

/// Whether the node only moves or picks elements, of its first `data_inputs`.
bool only_moves(const Producer& node);
std::size_t data_inputs(const Producer& node);

/// Whether each element of the result is one and the same function of one element of one tensor.
bool is_function_of_one(const Producer& node);

/// A reduction as a pool: the image, and the window that covers the reduced axes.
std::pair<Value, Window> as_pool(Value x, const op::Reduce& reduction);

}  // namespace ingot::compiler
