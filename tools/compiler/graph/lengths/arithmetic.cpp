// Computes with tensors that may have a counted axis.

#include <algorithm>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/lengths/expressions.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::lengths {
namespace {

bool has_count(const BoundedList& tensors) {
  return std::any_of(tensors.begin(), tensors.end(),
                     [](const Bounded& x) { return x.is_counted(); });
}

/// Broadcasts a primitive over the leading axes of its inputs, among which is the counted one.
Bounded broadcast_rows(const op::EachRow& each, const BoundedList& inputs) {
  int rank = 0;
  for (const Bounded& x : inputs) {
    rank = std::max(rank, x.rank());
  }
  const Bounded& counted =
      *std::find_if(inputs.begin(), inputs.end(), [](const Bounded& x) { return x.is_counted(); });
  const int axis = counted.axis + rank - counted.rank();
  Values held;
  for (const Bounded& x : inputs) {
    Shape shape = x.bounds();
    shape.insert(shape.begin(), rank - x.rank(), 1);
    std::rotate(shape.begin(), shape.begin() + axis, shape.begin() + axis + 1);
    shape.resize(std::max(rank, 2), 1);  // A step takes a vector as a single row.
    held.push_back(reshape(x.rows, shape));
  }
  const Value rows = each_row(each, held, counted.count);
  return {rank == 1 ? reshape(rows, {rows.count()}) : rows, axis, counted.count};
}

Axes last_two_swapped(int rank) {
  Axes perm = identity_perm(rank);
  std::swap(perm[rank - 2], perm[rank - 1]);
  return perm;
}

}  // namespace

Bounded mapped(const Op& op, BoundedList inputs) {
  reconcile(inputs, true);
  if (!has_count(inputs)) {
    Values fixed;
    for (const Bounded& x : inputs) {
      fixed.push_back(x.rows);
    }
    return fixed.front().builder().add(op, fixed);
  }
  const auto as_each_row = [](const auto& primitive) -> op::EachRow {
    if constexpr (std::is_constructible_v<decltype(op::EachRow::op), decltype(primitive)>) {
      return {primitive};
    } else {
      refuse("it cannot be computed for a length that depends on the data");
    }
  };
  return broadcast_rows(std::visit(as_each_row, op), inputs);
}

Bounded converted(const Bounded& x, Type type) {
  return x.type() == type ? x : mapped(op::Convert{type}, {x});
}

Bounded reduced(const Bounded& x, const op::Reduce& reduce) {
  Builder& builder = x.builder();
  if (!x.is_counted()) {
    return builder.add(reduce, {x.rows});
  }
  if (x.axis < reduce.first || x.axis >= reduce.last) {
    const int first = x.place_of(reduce.first);
    const op::Reduce across{reduce.reduction, first, first + reduce.last - reduce.first};
    return {each_row({across}, {x.rows}, x.count), x.axis, x.count};
  }
  const op::Reduce across{reduce.reduction, reduce.first + 1, reduce.last};
  const Value rows = element_count(x.rows.shape(), across.first, across.last) == 1
                         ? x.rows
                         : each_row({across}, {x.rows}, x.count);
  const Value has_rows = binary(BinaryFunction::Less, scalar_like(x.count, 0), x.count);
  const op::CountedReduce along{reduce.reduction};
  if (reduce.reduction >= Reduction::ArgMin) {
    const Value count = required(has_rows, Size(x.count), rows.size(0));
    return move_axis(builder.add(along, {rows, count}), 0, x.axis);
  }
  const Value of_nothing =
      builder.add(op::Reduce{reduce.reduction, 0, 1}, {builder.constant({x.type(), {0}})});
  return move_axis(select(has_rows, builder.add(along, {rows, x.count}), of_nothing), 0, x.axis);
}

Bounded cumulated(const Bounded& x, const op::Cumulate& cumulate) {
  if (!x.is_counted()) {
    return x.builder().add(cumulate, {x.rows});
  }
  const op::Cumulate across{cumulate.reduction, x.place_of(cumulate.axis)};
  return {cumulate.axis == x.axis
              ? x.builder().add(op::CountedReduce{cumulate.reduction, true}, {x.rows, x.count})
              : each_row({across}, {x.rows}, x.count),
          x.axis, x.count};
}

Bounded multiplied(const Bounded& a, const Bounded& b) {
  const int rank = std::max(a.rank(), b.rank());
  if (a.axis == a.rank() - 1 || b.axis == b.rank() - 2) {
    const Bounded terms =
        combined(BinaryFunction::Multiply, unsqueezed(a, a.rank()), unsqueezed(b, b.rank() - 2));
    return squeezed(reduced(terms, {Reduction::Sum, rank - 1, rank}), rank - 1);
  }
  // Each counted row or column becomes a matrix of a batch.
  if (a.axis == a.rank() - 2) {
    return squeezed(multiplied(unsqueezed(a, a.rank() - 1), unsqueezed(b, b.rank() - 2)), rank - 1);
  }
  if (b.axis == b.rank() - 1) {
    return transposed(multiplied(transposed(b, last_two_swapped(b.rank())),
                                 transposed(a, last_two_swapped(a.rank()))),
                      last_two_swapped(rank));
  }
  BoundedList factors{a, b};
  reconcile(factors, true);
  return has_count(factors) ? broadcast_rows({op::MatMul{}}, factors)
                            : matmul(factors[0].rows, factors[1].rows);
}

Bounded best_indices(const Bounded& x, int axis, Size k, bool largest) {
  const std::int64_t bound = k.at_most(x.bounds()[axis]);
  const Value fits = binary(BinaryFunction::LessOrEqual, k.value(), x.size(axis).value());
  const Value count = required(fits, k, bound);
  if (x.is_counted() && x.axis != axis) {
    if (!k.known()) {
      refuse_two_counted_axes();
    }
    return {each_row({op::CountedTopK{x.place_of(axis), bound, largest}},
                     {x.rows, x.size(axis).value(), count}, x.count),
            x.axis, x.count};
  }
  const Bounded lines = counted_along(x, axis);
  return leading_rows(
      x.builder().add(op::CountedTopK{0, bound, largest}, {lines.rows, lines.count, count}), axis,
      k);
}

}  // namespace ingot::compiler::lengths
