#include "compiler/graph/lengths/bounded.hpp"

#include <algorithm>

#include "compiler/graph/expressions.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {

Shape Bounded::bounds() const {
  Shape shape = rows.shape();
  if (is_counted()) {
    std::rotate(shape.begin(), shape.begin() + 1, shape.begin() + 1 + axis);
  }
  return shape;
}

Size Bounded::size(int which) const {
  return which == axis ? Size(count) : Size(builder(), rows.size(place_of(which)));
}

Size Bounded::element_count() const {
  return is_counted() ? Size(count) * (rows.count() / rows.size(0)) : Size(builder(), rows.count());
}

void refuse_two_counted_axes() {
  refuse("two axes of one tensor would depend on the data, and a plan allows one");
}

Bounded leading_rows(Value rows, int axis, Size length) {
  const std::int64_t bound = length.at_most(rows.size(0));
  const Value count = bound == 0 ? length.like(0).value() : checked(length, bound).value();
  return settled({slice(rows, 0, 0, bound), axis, count});
}

Bounded settled(const Bounded& x) {
  if (!x.is_counted() || !x.count.is_constant()) {
    return x;
  }
  return move_axis(slice(x.rows, 0, 0, x.count.integers().front()), 0, x.axis);
}

Bounded counted_along(const Bounded& x, int axis) {
  if (x.is_counted() && x.axis != axis) {
    refuse_two_counted_axes();
  }
  if (x.is_counted()) {
    return x;
  }
  // Moving an axis past sizes of 1 moves no element.
  Shape shape = x.rows.shape();
  const bool is_first = element_count(shape, 0, axis) == 1;
  std::rotate(shape.begin(), shape.begin() + axis, shape.begin() + axis + 1);
  return {is_first ? reshape(x.rows, shape) : move_axis(x.rows, axis, 0), axis,
          x.size(axis).value()};
}

Value fixed_to(const Bounded& x, std::int64_t size) {
  const Size count(x.count);
  const Value holds = binary(BinaryFunction::Equal, x.count, count.like(size).value());
  const Value rows =
      x.builder().add(op::CountedConcat{size}, {x.rows, required(holds, count, size)});
  return move_axis(rows, 0, x.axis);
}

void share_count(BoundedList& tensors) {
  std::optional<Size> count;
  std::int64_t bound = std::numeric_limits<std::int64_t>::max();
  for (const Bounded& x : tensors) {
    if (x.is_counted()) {
      count = count ? matched(*count, Size(x.count)) : Size(x.count);
      bound = std::min(bound, x.rows.size(0));
    }
  }
  for (Bounded& x : tensors) {
    if (x.is_counted()) {
      x = {slice(x.rows, 0, 0, bound), x.axis, count->value()};
    }
  }
}

void reconcile(BoundedList& tensors, bool broadcasts) {
  int from_end = 0;
  for (const Bounded& x : tensors) {
    if (x.is_counted() && from_end != 0 && from_end != x.rank() - x.axis) {
      refuse_two_counted_axes();
    }
    from_end = x.is_counted() ? x.rank() - x.axis : from_end;
  }
  std::optional<std::int64_t> fixed;
  for (const Bounded& x : tensors) {
    if (from_end != 0 && !x.is_counted() && x.rank() >= from_end &&
        !(broadcasts && x.rows.size(-from_end) == 1)) {
      fixed = x.rows.size(-from_end);
    }
  }
  if (!fixed) {
    share_count(tensors);
    return;
  }
  for (Bounded& x : tensors) {
    if (x.is_counted()) {
      x = fixed_to(x, broadcasts && x.rows.size(0) == 1 ? 1 : *fixed);
    }
  }
}

Value each_row(const op::EachRow& each, Values inputs, Value count) {
  inputs.push_back(count);
  return count.builder().add(each, inputs);
}

Value as_output(const Bounded& x) {
  if (x.rows.count() == 0) {
    refuse("its length depends on the data, but another of its axes is empty");
  }
  return x.builder().add(op::Compact{x.axis, true}, {x.rows, x.count});
}

}  // namespace ingot::compiler
