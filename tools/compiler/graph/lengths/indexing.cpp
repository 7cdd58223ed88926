// Gathers and scatters, where the data or the indices may have a counted axis.

#include <algorithm>
#include <numeric>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/lengths/expressions.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::lengths {
namespace {

void require_integers(const Bounded& indices) {
  if (detail::is_float(indices.type()) || indices.type() == Type::Bool) {
    refuse("its indices are {}, but must be integers", name_of(indices.type()));
  }
}

/// The result has the indices' axes, and then those of one of the rows.
Bounded take_rows(Value rows, Value count, const Bounded& indices) {
  const Bounded held = indices.is_counted() ? indices : counted_along(unsqueezed(indices, 0), 0);
  const Value taken =
      rows.builder().add(op::CountedGather{}, {rows, held.rows, count, unless_guarded(held.count)});
  return indices.is_counted() ? Bounded(taken, held.axis, held.count) : squeezed(taken, 0);
}

/// For each element of a shape, its position along one axis; with a further axis of size 1.
Bounded coordinate(std::vector<Size> sizes, int axis) {
  Bounded line = positions(sizes[axis]);
  sizes.push_back(sizes[axis].like(1));
  while (line.rank() < static_cast<int>(sizes.size()) - axis) {
    line = unsqueezed(line, line.rank());
  }
  return expanded(line, sizes);
}

/// The indices of GatherElements as those of GatherND.
Bounded coordinates_of_elements(const Bounded& data, const Bounded& indices, int axis) {
  require_integers(indices);
  if (indices.rank() != data.rank()) {
    refuse("its indices must have as many axes as its data");
  }
  BoundedList columns;
  for (int other = 0; other < data.rank(); ++other) {
    columns.push_back(other == axis ? unsqueezed(converted(indices, Type::Int64), data.rank())
                                    : coordinate(sizes_of(indices), other));
  }
  return concatenated(columns, data.rank());
}

/// The data as rows, one for each combination of its leading axes, and which of them indices mean.
struct Addressed {
  Value rows;
  Size count;
  Bounded places;
};

int depth_of(const Bounded& data, const Bounded& indices, int batch_axes) {
  require_integers(indices);
  const int last = indices.rank() - 1;
  if (last < batch_axes || indices.axis == last || indices.bounds()[last] < 1 ||
      indices.bounds()[last] > data.rank() - batch_axes) {
    refuse("indices of shape {} do not address data of shape {}", to_string(indices.bounds()),
           to_string(data.bounds()));
  }
  return static_cast<int>(indices.bounds()[last]) + batch_axes;
}

Addressed address(const Bounded& data, const Bounded& indices, int depth) {
  if (data.axis >= depth) {
    refuse("its indices stop short of axis {}, whose length depends on the data", data.axis);
  }
  const Bounded held = data.is_counted() ? data : counted_along(data, 0);
  const Shape leading(held.rows.shape().begin(), held.rows.shape().begin() + depth);
  Shape shape(held.rows.shape().begin() + depth - 1, held.rows.shape().end());
  shape[0] = element_count(leading);
  const Value rows = reshape(held.rows, shape);
  const Size count = Size(held.count) * element_count(leading, 1, leading.size());
  const int last = indices.rank() - 1;
  if (depth == 1) {
    return {rows, count, squeezed(indices, last)};
  }
  Values sizes;
  Shape strides;
  for (int axis = 0; axis < depth; ++axis) {
    sizes.push_back(reshape(data.size(axis).value(), {1}));
    strides.push_back(strides_of(leading)[held.place_of(axis)]);
  }
  const Value limit = concat(sizes, 0);
  const Value zero = scalar_like(limit, 0);
  const Bounded given = converted(indices, Type::Int64);
  const Bounded wrapped =
      mapped(op::Select{}, {combined(BinaryFunction::Less, given, zero),
                            combined(BinaryFunction::Add, given, limit), given});
  const Bounded is_inside =
      combined(BinaryFunction::And, combined(BinaryFunction::LessOrEqual, zero, wrapped),
               combined(BinaryFunction::Less, wrapped, limit));
  // One coordinate that lies outside takes the sum past the last row.
  const Bounded offsets = mapped(op::Select{}, {is_inside,
                                                combined(BinaryFunction::Multiply, wrapped,
                                                         data.builder().constant({depth}, strides)),
                                                count.like(shape[0]).value()});
  return {rows, count, squeezed(reduced(offsets, {Reduction::Sum, last, last + 1}), last)};
}

}  // namespace

Bounded positions(Size length) {
  Builder& builder = length.value().builder();
  const std::int64_t bound = length.at_most(limits::extent);
  Builder::check_size(Type::Int64, {bound});
  if (length.known() || bound == 0) {
    Shape values(static_cast<std::size_t>(bound));
    std::iota(values.begin(), values.end(), 0);
    return builder.constant({bound}, values);
  }
  const Bounded truths = expanded(builder.scalar(Type::Bool, 1), {length});
  return {builder.add(op::NonZero{bound}, {truths.rows, truths.count}), 0, truths.count};
}

Bounded gather(const Bounded& data, const Bounded& indices, int axis) {
  require_integers(indices);
  if (!data.is_counted() && !indices.is_counted()) {
    return compiler::gather(data.rows, indices.rows, axis);
  }
  if (data.is_counted() && data.axis != axis) {
    if (indices.is_counted()) {
      refuse_two_counted_axes();
    }
    return {each_row({op::Gather{data.place_of(axis)}}, {data.rows, indices.rows},
                     unless_guarded(data.count)),
            data.axis < axis ? data.axis : data.axis + indices.rank() - 1, data.count};
  }
  const Bounded held = counted_along(data, axis);
  const Bounded taken = take_rows(held.rows, held.count, indices);
  Axes perm = identity_perm(taken.rank());
  std::rotate(perm.begin(), perm.begin() + indices.rank(), perm.begin() + indices.rank() + axis);
  return transposed(taken, perm);
}

Bounded gather_elements(const Bounded& data, const Bounded& indices, int axis) {
  const auto is_line = [&](const Bounded& x) {
    return x.rank() == data.rank() && (!x.is_counted() || x.axis == axis) &&
           x.rows.count() == x.bounds()[axis];
  };
  if (is_line(data) && is_line(indices)) {
    return gather(data, flattened(indices), axis);
  }
  return gather_nd(data, coordinates_of_elements(data, indices, axis), 0);
}

Bounded gather_nd(const Bounded& data, const Bounded& indices, int batch_axes) {
  const int depth = depth_of(data, indices, batch_axes);
  if (depth == 1) {
    return gather(data, squeezed(indices, indices.rank() - 1), 0);
  }
  Bounded whole = indices;
  if (batch_axes != 0) {
    std::vector<Size> sizes = sizes_of(indices);
    sizes.pop_back();
    BoundedList columns;
    for (int axis = 0; axis < batch_axes; ++axis) {
      columns.push_back(coordinate(sizes, axis));
    }
    columns.push_back(converted(indices, Type::Int64));
    whole = concatenated(columns, indices.rank() - 1);
  }
  const Addressed found = address(data, whole, depth);
  return take_rows(found.rows, found.count.value(), found.places);
}

Bounded scatter_elements(const Bounded& data, const Bounded& indices, const Bounded& updates,
                         int axis, const op::CountedScatter& how) {
  return scatter_nd(data, coordinates_of_elements(data, indices, axis), updates, how);
}

Bounded scatter_nd(const Bounded& data, const Bounded& indices, const Bounded& updates,
                   const op::CountedScatter& how) {
  const Addressed found = address(data, indices, depth_of(data, indices, 0));
  if (updates.rank() != found.places.rank() + found.rows.rank() - 1) {
    refuse("updates of shape {} do not fit indices of shape {}", to_string(updates.bounds()),
           to_string(indices.bounds()));
  }
  if (found.places.rows.count() == 0) {
    return data;
  }
  BoundedList lists{counted_along(flattened(found.places), 0),
                    counted_along(reshaped(updates, found.rows.shape(), 0), 0)};
  share_count(lists);
  const Value rows = data.builder().add(how, {found.rows, lists[0].rows, lists[1].rows,
                                              found.count.value(), unless_guarded(lists[0].count)});
  return {reshape(rows, data.rows.shape()), data.axis, data.count};
}

}  // namespace ingot::compiler::lengths
