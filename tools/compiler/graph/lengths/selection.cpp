// The operations that make a length from the values of their inputs.

#include <algorithm>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/lengths/expressions.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::lengths {
namespace {

/// The two outputs of a primitive that finds up to `possible` rows.
template <class Primitive>
Bounded found_rows(Primitive primitive, const Values& inputs, std::int64_t possible, Most most) {
  Builder& builder = inputs.front().builder();
  primitive.bound = std::min(possible, most.value_or(possible));
  const Values results = builder.add_all(primitive, inputs);
  if (!results[1].is_constant()) {
    builder.symbols().define(results[1],
                             builder.symbols().unknown({0, static_cast<double>(possible)}));
  }
  return settled(
      {results[0], 0, checked(Size(results[1]), primitive.bound, LengthCheck::Lowered).value()});
}

Bounded ascending_order(const Bounded& keys) {
  return best_indices(keys, 0, keys.size(0), false);
}

/// A vector whose element at `places[i]` is `values[i]`.
Bounded placed(const Bounded& values, const Bounded& places) {
  return scatter_nd(values, unsqueezed(places, 1), values, {});
}

/// The order that sorts the rows of a matrix, by stable sorts from its last column on.
Bounded order_of_rows(const Bounded& matrix) {
  Bounded order;
  for (std::int64_t column = matrix.bounds()[1]; column-- != 0;) {
    const Size one(matrix.builder(), 1);
    const Bounded keys = squeezed(sliced(matrix, 1, one.like(column), one), 1);
    order = order.rows ? gather(order, ascending_order(gather(keys, order, 0)), 0)
                       : ascending_order(keys);
  }
  return order;
}

}  // namespace

Bounded true_positions(const Bounded& x, Most most) {
  if (x.rows.count() == 0) {
    return x.builder().constant({Type::Int64, {0}});
  }
  const Bounded mask = counted_along(flattened(converted(x, Type::Bool)), 0);
  return found_rows(op::NonZero{}, {mask.rows, mask.count}, mask.rows.count(), most);
}

Bounded non_zero(const Bounded& x, Most most) {
  const Bounded found = unsqueezed(true_positions(x, most), 0);
  if (x.rank() <= 1) {
    return found;
  }
  Values sizes(x.rank());
  Values strides(x.rank());
  Size stride(x.builder(), 1);
  for (int axis = x.rank(); axis-- != 0; stride = stride * x.size(axis)) {
    sizes[axis] = reshape(x.size(axis).value(), {1, 1});
    strides[axis] = reshape(stride.value(), {1, 1});
  }
  return combined(BinaryFunction::Remainder,
                  combined(BinaryFunction::Divide, found, concat(strides, 0)), concat(sizes, 0));
}

Groups unique(const Bounded& x, int axis, bool sorted, Most most) {
  const Bounded held = counted_along(x, axis);
  const std::int64_t bound = held.rows.size(0);
  const Bounded matrix =
      settled({reshape(held.rows, {bound, held.rows.count() / bound}), 0, held.count});
  const Size length = matrix.size(0);
  const Value zero = length.like(0).value();
  const Value one = length.like(1).value();

  const Bounded order = order_of_rows(matrix);
  const Bounded ranks = positions(length);
  const Bounded rows = gather(matrix, order, 0);
  const Bounded before = gather(rows, combined(BinaryFunction::Subtract, ranks, one), 0);
  const Bounded repeats = squeezed(
      reduced(combined(BinaryFunction::Equal, rows, before), {Reduction::Minimum, 1, 2}), 1);
  const Bounded opens =
      combined(BinaryFunction::Or, mapped(op::Unary{UnaryFunction::Not}, {repeats}),
               combined(BinaryFunction::Equal, ranks, zero));
  const Bounded starts = true_positions(opens, most);
  const Bounded groups = positions(starts.size(0));
  const Bounded ends = gather(concatenated({starts, reshape(length.value(), {1})}, 0),
                              combined(BinaryFunction::Add, groups, one), 0);
  const Bounded opened = cumulated(converted(opens, Type::Int64), {Reduction::Sum, 0});
  Groups result{gather(order, starts, 0),
                placed(combined(BinaryFunction::Subtract, opened, one), order),
                combined(BinaryFunction::Subtract, ends, starts)};
  if (sorted) {
    return result;
  }
  const Bounded as_met = ascending_order(result.firsts);
  return {gather(result.firsts, as_met, 0), gather(placed(groups, as_met), result.inverse, 0),
          gather(result.counts, as_met, 0)};
}

Bounded suppress(const Bounded& boxes, const Bounded& scores, const SuppressionRule& rule,
                 Most most) {
  const Shape corners = boxes.bounds();
  const Shape classes = scores.bounds();
  const bool boxes_first = boxes.is_counted() || scores.is_counted();
  if (corners.size() != 3 || classes.size() != 3 || corners[2] != 4 || corners[0] != classes[0] ||
      (!boxes_first && corners[1] != classes[2])) {
    refuse("it needs boxes [batch, n, 4] and scores [batch, classes, n], but has {} and {}",
           to_string(corners), to_string(classes));
  }
  const std::int64_t possible =
      classes[0] * classes[1] * rule.boxes_per_class.at_most(std::min(corners[1], classes[2]));
  if (possible == 0) {
    return boxes.builder().constant({Type::Int64, {0, 3}});
  }
  BoundedList held{boxes, scores};
  if (boxes_first) {
    held = {counted_along(boxes, 1), counted_along(scores, 2)};
    share_count(held);
  }
  Values inputs{held[0].rows, held[1].rows, held[0].size(1).value(), rule.boxes_per_class.value(),
                rule.most_overlap};
  if (rule.least_score) {
    inputs.push_back(rule.least_score);
  }
  return found_rows(op::NonMaxSuppression{0, rule.centred, boxes_first}, inputs, possible, most);
}

}  // namespace ingot::compiler::lengths
