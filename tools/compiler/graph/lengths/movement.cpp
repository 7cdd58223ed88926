// Moves the elements of tensors that may have a counted axis.

#include <algorithm>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/lengths/expressions.hpp"
#include "compiler/graph/shortcuts.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::lengths {
namespace {

/// The shape as it is held: `rows` first, in place of the size at `axis`.
Shape held_shape(Shape shape, int axis, std::int64_t rows) {
  shape.erase(shape.begin() + axis);
  shape.insert(shape.begin(), rows);
  return shape;
}

/// The same elements in rows of another width, where no axis lies before the counted one.
Bounded regrouped(const Bounded& x, std::int64_t width) {
  const std::int64_t rows = x.rows.count() / width;
  const Size total = x.element_count();
  Size count = total / width;
  if (const Size whole = count * width; !(whole.form() == total.form())) {
    count =
        Size(required(binary(BinaryFunction::Equal, whole.value(), total.value()), count, rows));
    count = smaller(larger(count, count.like(0)), count.like(rows));
  }
  const Value kept = slice(reshape(x.rows, {x.rows.count()}), 0, 0, rows * width);
  return leading_rows(reshape(kept, {rows, width}), 0, count);
}

Bounded joined_across(BoundedList parts, int axis) {
  reconcile(parts, false);
  Values rows;
  for (const Bounded& part : parts) {
    if (!part.is_counted() || part.bounds()[axis] != 0) {
      rows.push_back(part.rows);
    }
  }
  const Bounded& first = parts.front();
  if (!first.is_counted()) {
    return concat(rows, axis);
  }
  if (rows.size() <= 1) {
    return {rows.empty() ? first.rows : rows.front(), first.axis, first.count};
  }
  return {each_row({op::Concat{first.place_of(axis)}}, rows, first.count), first.axis, first.count};
}

/// The parts are all counted along the same axis.
Bounded joined_along(const BoundedList& parts, Size total) {
  const Bounded& first = parts.front();
  Values inputs;
  std::int64_t bound = 0;
  for (const Bounded& part : parts) {
    if (part.type() != first.type() ||
        !std::equal(part.rows.shape().begin() + 1, part.rows.shape().end(),
                    first.rows.shape().begin() + 1, first.rows.shape().end())) {
      refuse("cannot join {} {} and {} {} along axis {}", name_of(first.type()),
             to_string(first.bounds()), name_of(part.type()), to_string(part.bounds()), first.axis);
    }
    if (part.rows.size(0) != 0) {
      inputs.insert(inputs.end(), {part.rows, unless_guarded(part.count)});
      bound += part.rows.size(0);
    }
  }
  const Value rows = inputs.size() <= 2
                         ? (inputs.empty() ? first.rows : inputs.front())
                         : first.builder().add(op::CountedConcat{total.at_most(bound)}, inputs);
  return leading_rows(rows, first.axis, total);
}

}  // namespace

Bounded reshaped(const Bounded& x, Shape shape, int axis) {
  shape[axis] = 1;
  const std::int64_t width = element_count(shape);
  if (width == 0 || (x.is_counted() && x.rows.count() == 0)) {
    refuse("cannot tell a length from the empty shape {}",
           to_string(width == 0 ? shape : x.bounds()));
  }
  if (!x.is_counted()) {
    shape[axis] = x.rows.count() / width;
    return reshape(x.rows, shape);
  }
  const std::int64_t bound = x.rows.size(0);
  const std::int64_t old_outer = element_count(x.bounds(), 0, x.axis);
  const std::int64_t outer = element_count(shape, 0, axis);
  if (outer == old_outer && width == x.rows.count() / bound) {
    return {reshape(x.rows, held_shape(shape, axis, bound)), axis, x.count};
  }
  const Value flat =
      old_outer == 1 ? x.rows : x.builder().add(op::Compact{x.axis}, {x.rows, x.count});
  const Bounded y = regrouped({reshape(flat, {bound, flat.count() / bound}), 0, x.count}, width);
  if (!y.is_counted() || outer == 1) {
    return reshaped(y, shape, axis);
  }
  // Piece o of row r lies at o x count + r.
  const Size count(y.count);
  const Value starts = positions(count.like(outer)).rows * y.count;
  const Bounded places = combined(BinaryFunction::Add, unsqueezed(positions(count), 1), starts);
  const Bounded pieces =
      gather(reshape(y.rows, {y.rows.size(0) * outer, width / outer}), places, 0);
  return {reshape(pieces.rows, held_shape(shape, axis, pieces.rows.size(0))), axis, pieces.count};
}

Bounded flattened(const Bounded& x) {
  return reshaped(x, {1}, 0);
}

Bounded unsqueezed(const Bounded& x, int axis) {
  if (!x.is_counted()) {
    return unsqueeze(x.rows, axis);
  }
  return axis <= x.axis ? Bounded(unsqueeze(x.rows, axis + 1), x.axis + 1, x.count)
                        : Bounded(unsqueeze(x.rows, axis), x.axis, x.count);
}

Bounded squeezed(const Bounded& x, int axis) {
  Shape shape = x.rows.shape();
  shape.erase(shape.begin() + x.place_of(axis));
  return {reshape(x.rows, shape), axis < x.axis ? x.axis - 1 : x.axis, x.count};
}

Bounded transposed(const Bounded& x, const Axes& perm) {
  if (!x.is_counted()) {
    return transpose(x.rows, perm);
  }
  Axes held{0};
  for (const int axis : perm) {
    if (axis != x.axis) {
      held.push_back(x.place_of(axis));
    }
  }
  const Value rows = keeps_order(x.rows.shape(), held)
                         ? reshape(x.rows, permuted(x.rows.shape(), held))
                         : each_row({op::Transpose{held}}, {x.rows}, x.count);
  return {rows, inverse(perm)[x.axis], x.count};
}

std::vector<Size> sizes_of(const Bounded& x) {
  std::vector<Size> sizes;
  sizes.reserve(x.rows.shape().size());
  for (int axis = 0; axis < x.rank(); ++axis) {
    sizes.push_back(x.size(axis));
  }
  return sizes;
}

Bounded expanded(Bounded x, const std::vector<Size>& sizes) {
  while (x.rank() < static_cast<int>(sizes.size())) {
    x = unsqueezed(x, 0);
  }
  Shape wanted(x.rows.shape().size(), 1);
  const int first = x.rank() - static_cast<int>(sizes.size());
  for (int axis = first; axis < x.rank(); ++axis) {
    const Size size = sizes[axis - first];
    if (axis == x.axis && size.known() != 1) {
      x = size.known() ? Bounded(fixed_to(x, *size.known()))
                       : Bounded(x.rows, axis, matched(Size(x.count), size).value());
    } else if (size.known()) {
      wanted[axis] = *size.known();
    } else if (x.bounds()[axis] == 1) {
      wanted[axis] = size.at_most(limits::extent);
      x = counted_along(x, axis);
      x.count = checked(size, wanted[axis]).value();
    }
  }
  const Shape shape = broadcast_shapes(x.bounds(), wanted);
  if (!x.is_counted() || shape[x.axis] == 0) {
    return expand(x.is_counted() ? move_axis(x.rows, 0, x.axis) : x.rows, shape);
  }
  const Shape held = held_shape(shape, x.axis, shape[x.axis]);
  return {held == x.rows.shape() ? x.rows : each_row({op::Expand{held}}, {x.rows}, x.count), x.axis,
          x.count};
}

Bounded concatenated(BoundedList parts, int axis, std::optional<Size> total) {
  for (const Bounded& part : parts) {
    if (part.rank() != parts.front().rank()) {
      refuse("cannot join shapes {} and {}", to_string(parts.front().bounds()),
             to_string(part.bounds()));
    }
  }
  if (std::none_of(parts.begin(), parts.end(), [&](const Bounded& x) { return x.axis == axis; })) {
    return joined_across(parts, axis);
  }
  Size sum(parts.front().builder(), 0);
  for (Bounded& part : parts) {
    part = counted_along(part, axis);
    sum = sum + Size(part.count);
  }
  return joined_along(parts, total.value_or(sum));
}

Bounded sliced(const Bounded& x, int axis, Size start, Size length, std::int64_t step) {
  if (axis != x.axis && start.known() && length.known()) {
    const std::int64_t first = length.known() == 0 ? 0 : *start.known();
    if (!x.is_counted()) {
      return slice(x.rows, axis, first, *length.known(), step);
    }
    op::Slice part{Shape(x.rank(), 0), Shape(x.rank(), 1), x.rows.shape()};
    part.starts[x.place_of(axis)] = first;
    part.steps[x.place_of(axis)] = step;
    part.shape[x.place_of(axis)] = *length.known();
    const bool is_whole = part.shape == x.rows.shape() && step == 1;
    return {is_whole ? x.rows : each_row({part}, {x.rows}, x.count), x.axis, x.count};
  }
  if (start.known() == 0 && step == 1) {
    return leading_rows(counted_along(x, axis).rows, axis, length);
  }
  Bounded places = positions(checked(length, length.at_most(x.bounds()[axis])));
  if (step != 1) {
    places = combined(BinaryFunction::Multiply, places, start.like(step).value());
  }
  return gather(x, combined(BinaryFunction::Add, places, start.value()), axis);
}

Bounded padded(const Bounded& x, int axis, Size before, Size after, Value fill) {
  const Size zero = before.like(0);
  const Size cut_before = larger(zero - before, zero);
  const Size kept = x.size(axis) - cut_before - larger(zero - after, zero);
  const auto margin = [&](Size amount) {
    std::vector<Size> sizes = sizes_of(x);
    sizes[axis] = larger(amount, zero);
    return expanded(fill, sizes);
  };
  BoundedList parts{sliced(x, axis, cut_before, kept)};
  if (before.extremes().most > 0) {
    parts.insert(parts.begin(), margin(before));
  }
  if (after.extremes().most > 0) {
    parts.push_back(margin(after));
  }
  return parts.size() == 1 ? parts[0] : concatenated(parts, axis, x.size(axis) + before + after);
}

Bounded chosen(Value condition, const Bounded& then, const Bounded& otherwise) {
  const Shape a = then.bounds();
  const Shape b = otherwise.bounds();
  if (a.size() != b.size()) {
    refuse("one result has shape {}, and the other {}", to_string(a), to_string(b));
  }
  int axis = std::max(then.axis, otherwise.axis);
  if (axis < 0 && a == b) {
    return select(condition, then.rows, otherwise.rows);
  }
  if (axis < 0) {
    axis = static_cast<int>(std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin());
  }
  BoundedList parts{counted_along(then, axis), counted_along(otherwise, axis)};
  const Size zero(condition.builder(), 0);
  parts[0].count = either_size(condition, then.size(axis), zero).value();
  parts[1].count = either_size(condition, zero, otherwise.size(axis)).value();
  return joined_along(parts, either_size(condition, then.size(axis), otherwise.size(axis)));
}

}  // namespace ingot::compiler::lengths
