// The operators that join, cut and pad.

#include <algorithm>

#include "compiler/import/onnx/lengths/handlers.hpp"
#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer::counted {
namespace {

/// A parameter that was an attribute until opset `since` made it an input.
std::vector<Size> moved_sizes(const Call& call, std::string_view name, std::size_t index,
                              int since) {
  if (!call.uses_attribute(name, index, since)) {
    return sizes_in(call, index);
  }
  std::vector<Size> sizes;
  for (const std::int64_t number : call.integers(name)) {
    sizes.emplace_back(call.builder(), number);
  }
  return sizes;
}

/// Counts a negative position from the end, and keeps it from `lowest` to `highest`.
Size position_within(Size given, Size size, Size lowest, Size highest) {
  const Value is_negative = less(given.value(), given.like(0).value());
  return smaller(larger(either_size(is_negative, given + size, given), lowest), highest);
}

Bounded slice_axis(const Bounded& x, int axis, Size start, Size end, std::int64_t step) {
  const Size size = x.size(axis);
  const Size zero = size.like(0);
  const Size last = step > 0 ? size : size + -1;
  const Size first = position_within(start, size, zero, last);
  const Size stop = position_within(end, size, size.like(step > 0 ? 0 : -1), last);
  const std::int64_t stride = std::abs(step);
  const Size count = (larger(step > 0 ? stop - first : first - stop, zero) + (stride - 1)) / stride;
  // A window that the data moves keeps its size, and must lie within the axis.
  const std::int64_t window = start.known() ? 0 : (end - start).known().value_or(0);
  if (axis == x.axis || step < 0 || window <= 0 || window > *size.known()) {
    return lengths::sliced(x, axis, first, count, step);
  }
  const Size fixed = size.like(ceil_divide(window, step));
  const Value proof = required(equal(count.value(), fixed.value()), fixed, *fixed.known());
  return lengths::sliced(x, axis, Size(first.value() + (proof - fixed.value())), fixed, step);
}

Value fill_of(const Call& call, Type type) {
  if (call.uses_attribute("value", 2, 11)) {
    return call.builder().scalar(type, call.number("value"));
  }
  const Value given = call.optional_input(2);
  return given && given.count() != 0 ? convert(compiler::reshape(given, {}), type)
                                     : call.builder().scalar(type, 0);
}

}  // namespace

void concat(Call& call) {
  BoundedList parts;
  for (std::size_t index = 0; index < call.input_count(); ++index) {
    parts.push_back(input(call, index));
  }
  const int rank = std::find_if(parts.begin(), parts.end(), [](const Bounded& part) {
                     return part.is_counted();
                   })->rank();
  const auto is_placeholder = [&](const Bounded& x) { return rank > 1 && x.bounds() == Shape{0}; };
  if (std::any_of(parts.begin(), parts.end(), is_placeholder)) {
    call.repair("left out an empty input of shape [0], as PyTorch does");
    parts.erase(std::remove_if(parts.begin(), parts.end(), is_placeholder), parts.end());
  }
  call.set_output(0, parts.size() == 1 ? parts[0] : lengths::concatenated(parts, call.axis(rank)));
}

void slice(Call& call) {
  Bounded x = input(call, 0);
  const std::optional<Shape> named = call.moved_integers("axes", 3, 10);
  const std::vector<Size> starts = moved_sizes(call, "starts", 1, 10);
  const std::vector<Size> ends = moved_sizes(call, "ends", 2, 10);
  const Axes axes =
      named ? distinct_axes(*named, x.rank())
            : axis_range(0, static_cast<int>(std::min<std::int64_t>(length(starts), x.rank())));
  const Shape steps = call.has_input(4) ? call.known_integers(4) : Shape(axes.size(), 1);
  expect_count(starts.size(), length(axes), "starts");
  expect_count(ends.size(), length(axes), "ends");
  expect_count(steps.size(), length(axes), "steps");
  for (std::size_t index = 0; index < axes.size(); ++index) {
    if (steps[index] == 0) {
      refuse("a step is 0");
    }
    x = slice_axis(x, axes[index], starts[index], ends[index],
                   std::clamp(steps[index], -limits::extent, limits::extent));
  }
  call.set_output(0, x);
}

void split(Call& call) {
  const Bounded x = input(call, 0);
  const int axis = call.axis(x.rank(), 0);
  const bool is_fixed = !call.has_input(1) || call.input(1).is_constant();
  if (axis != x.axis && is_fixed) {
    trace(call, *find_operator(call.node()), inputs_of(call));
    return;
  }
  const Size size = x.size(axis);
  const auto count = static_cast<std::int64_t>(call.output_count());
  std::vector<Size> parts;
  if (call.has("split") || call.has_input(1)) {
    parts = moved_sizes(call, "split", 1, 13);
  } else {
    const Size each = (size + (count - 1)) / count;
    for (std::int64_t part = 0; part < count; ++part) {
      parts.push_back(smaller(each, larger(size - each * part, size.like(0))));
    }
  }
  expect_count(parts.size(), count, "split");
  Size total = size.like(0);
  for (const Size& part : parts) {
    total = total + part;
  }
  // Each part is gathered with the check of their sum, so that none goes without it.
  const Value proof = required(equal(total.value(), size.value()), size.like(0), 0);
  Size start(proof);
  for (std::size_t index = 0; index < parts.size(); ++index) {
    call.set_output(index, lengths::sliced(x, axis, start, parts[index]));
    start = start + parts[index];
  }
}

void pad(Call& call) {
  Bounded x = input(call, 0);
  if (call.choice("mode", {"constant", "reflect", "edge", "wrap"}) != "constant") {
    refuse("only constant padding can take a length that depends on the data");
  }
  const std::vector<Size> amounts = moved_sizes(call, "pads", 1, 11);
  Axes axes =
      call.has_input(3) ? distinct_axes(call.known_integers(3), x.rank()) : identity_perm(x.rank());
  expect_count(amounts.size(), 2 * length(axes), "pads");
  const Value fill = fill_of(call, x.type());
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const Size before = with_bound(call, amounts[index], 1);
    const Size after = with_bound(call, amounts[index + axes.size()], 1);
    x = lengths::padded(x, axes[index], before, after, fill);
  }
  call.set_output(0, x);
}

void cumulate(Call& call, Reduction reduction) {
  Bounded x = input(call, 0);
  const int axis = normalise_axis(call.known_integer(1), x.rank());
  const Size size = x.size(axis);
  const auto in_order = [&](const Bounded& y) {
    return call.flag("reverse") ? lengths::sliced(y, axis, size + -1, size, -1) : y;
  };
  x = in_order(x);
  if (call.flag("exclusive")) {
    const Value identity = scalar_like(x.rows, reduction == Reduction::Sum ? 0 : 1);
    x = lengths::padded(x, axis, size.like(1), size.like(0), identity);
    x = lengths::sliced(x, axis, size.like(0), size);
  }
  call.set_output(0, in_order(lengths::cumulated(x, {reduction, axis})));
}

}  // namespace ingot::compiler::importer::counted
