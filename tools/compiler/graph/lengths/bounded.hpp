#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "compiler/graph/lengths/size.hpp"

namespace ingot::compiler {

/// A tensor with at most one *counted* axis, whose length depends on the data. That axis is held
/// first, with room for its bound, so that each step on it is a range of rows. Axes are numbered as
/// the model has them.
struct Bounded {
  Bounded() = default;
  /// A tensor of fixed shape.
  Bounded(Value fixed) : rows(fixed) {}
  Bounded(Value held, int counted_axis, Value length)
      : rows(held), axis(counted_axis), count(length) {}

  Value rows;
  int axis = -1;
  /// From 0 to the bound.
  Value count;

  bool is_counted() const { return axis >= 0; }
  Builder& builder() const { return rows.builder(); }
  Type type() const { return rows.type(); }
  int rank() const { return rows.rank(); }
  /// The model's shape, with the bound in place of the count.
  Shape bounds() const;
  Size size(int which) const;
  Size element_count() const;
  /// Where among the axes of `rows` one of the model's lies.
  int place_of(int which) const { return which == axis ? 0 : (which < axis ? which + 1 : which); }
};

using BoundedList = std::vector<Bounded>;

[[noreturn]] void refuse_two_counted_axes();

/// The first `length` of these rows, as that axis. The result is fixed if the length is proved.
Bounded leading_rows(Value rows, int axis, Size length);
/// Holds that axis first, and gives it a count even if it is fixed.
Bounded counted_along(const Bounded& x, int axis);
/// Undoes that where the count is constant.
Bounded settled(const Bounded& x);
/// A run fails unless the counted axis has that size.
Value fixed_to(const Bounded& x, std::int64_t size);
/// Gives tensors that all have a count the same count and bound. A run fails if they differ.
void share_count(BoundedList& tensors);
/// Makes tensors agree in a counted axis, as seen from the last. Beside a fixed size other than a
/// broadcast 1, it is fixed too.
void reconcile(BoundedList& tensors, bool broadcasts);

/// A primitive on each of the rows that are counted.
Value each_row(const op::EachRow& each, Values inputs, Value count);
/// With the model's layout and no gaps, to be an output of the plan.
Value as_output(const Bounded& x);

}  // namespace ingot::compiler
