#pragma once

// As graph/expressions.hpp, for tensors that may have a counted axis. Axes are not negative. What
// would need a second counted axis is refused.

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/graph/lengths/bounded.hpp"

namespace ingot::compiler::lengths {

// movement.cpp

/// The size at `axis` is whatever the others leave.
Bounded reshaped(const Bounded& x, Shape shape, int axis);
Bounded flattened(const Bounded& x);
Bounded unsqueezed(const Bounded& x, int axis);
/// Drops an axis of the fixed size 1.
Bounded squeezed(const Bounded& x, int axis);
Bounded transposed(const Bounded& x, const Axes& perm);
/// Broadcasts both ways, as ONNX's Expand. A size that is not known must have a bound.
Bounded expanded(Bounded x, const std::vector<Size>& sizes);
std::vector<Size> sizes_of(const Bounded& x);
/// `total` is the sum of the lengths, if the caller has a form of it that proves more.
Bounded concatenated(BoundedList parts, int axis, std::optional<Size> total = std::nullopt);
/// The elements lie within the axis.
Bounded sliced(const Bounded& x, int axis, Size start, Size length, std::int64_t step = 1);
/// Negative amounts crop. `fill` has rank 0.
Bounded padded(const Bounded& x, int axis, Size before, Size after, Value fill);
/// One of two tensors that differ in one axis at most, by a Bool of rank 0.
Bounded chosen(Value condition, const Bounded& then, const Bounded& otherwise);

// arithmetic.cpp

/// A primitive that works element by element.
Bounded mapped(const Op& op, BoundedList inputs);
Bounded converted(const Bounded& x, Type type);
inline Bounded combined(BinaryFunction function, const Bounded& a, const Bounded& b) {
  return mapped(op::Binary{function}, {a, b});
}
Bounded reduced(const Bounded& x, const op::Reduce& reduce);
Bounded cumulated(const Bounded& x, const op::Cumulate& cumulate);
Bounded multiplied(const Bounded& a, const Bounded& b);
/// The indices of the k best along an axis. Ties go to the lower index.
Bounded best_indices(const Bounded& x, int axis, Size k, bool largest);

// indexing.cpp, as ONNX's operators of these names.

/// The Int64 vector 0, 1, ... length - 1. The length must have a bound.
Bounded positions(Size length);
Bounded gather(const Bounded& data, const Bounded& indices, int axis);
Bounded gather_elements(const Bounded& data, const Bounded& indices, int axis);
Bounded gather_nd(const Bounded& data, const Bounded& indices, int batch_axes);
Bounded scatter_elements(const Bounded& data, const Bounded& indices, const Bounded& updates,
                         int axis, const op::CountedScatter& how);
Bounded scatter_nd(const Bounded& data, const Bounded& indices, const Bounded& updates,
                   const op::CountedScatter& how);

// selection.cpp. `most` lowers the bound of the result.

using Most = std::optional<std::int64_t>;

/// The flat positions of what is not zero.
Bounded true_positions(const Bounded& x, Most most);
Bounded non_zero(const Bounded& x, Most most);

struct Groups {
  Bounded firsts;
  Bounded inverse;
  Bounded counts;
};
/// Of the slices along an axis that are equal.
Groups unique(const Bounded& x, int axis, bool sorted, Most most);

struct SuppressionRule {
  Size boxes_per_class;
  /// Float32 of rank 0; the second may be absent.
  Value most_overlap;
  Value least_score;
  bool centred = false;
};
Bounded suppress(const Bounded& boxes, const Bounded& scores, const SuppressionRule& rule,
                 Most most);

// primitives.cpp

/// Any primitive, whose shapes give the counted axis some size that it leaves as it is. A Reshape
/// cannot say which axis that becomes, and is refused.
Bounded apply(const Op& op, const BoundedList& inputs);

}  // namespace ingot::compiler::lengths
