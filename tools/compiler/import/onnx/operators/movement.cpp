#include "compiler/import/onnx/operators/movement.hpp"

#include <algorithm>

#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

Value apply_concat(Call& call) {
  Values parts = call.inputs();
  const int rank = std::max_element(parts.begin(), parts.end(), [](Value a, Value b) {
                     return a.rank() < b.rank();
                   })->rank();
  const auto is_placeholder = [&](Value part) {
    return part.rank() == 1 && rank > 1 && part.count() == 0;
  };
  if (std::any_of(parts.begin(), parts.end(), is_placeholder)) {
    call.repair("left out an empty input of shape [0], as PyTorch does");
    parts.erase(std::remove_if(parts.begin(), parts.end(), is_placeholder), parts.end());
  }
  for (Value& part : parts) {
    if (part.rank() == 0 && rank <= 1) {
      call.repair("read a scalar input as a vector of one");
      part = reshape(part, {1});
    }
  }
  const auto fallback = call.opset() < 4 ? std::optional<std::int64_t>(1) : std::nullopt;
  return concat(with_common_type(call, parts), call.axis(std::max(rank, 1), fallback));
}

std::int64_t total_of(const Shape& lengths) {
  std::int64_t total = 0;
  for (const std::int64_t part : lengths) {
    total += bounded(part, 0, "the length of a part");
  }
  return total;
}

void apply_split(Call& call) {
  const Value x = call.input(0);
  const int axis = call.axis(x.rank(), 0);
  const std::int64_t count =
      bounded(static_cast<std::int64_t>(call.output_count()), 1, "the number of outputs");
  Shape lengths = call.moved_integers("split", 1, call.opset() == 1 && call.has_input(1) ? 1 : 13)
                      .value_or(Shape());
  if (lengths.empty()) {
    expect_count(call.output_count(), call.integer("num_outputs", count), "its list of outputs");
    if (call.opset() >= 18 && !call.has("num_outputs")) {
      call.repair("took the missing num_outputs from the number of its outputs");
    }
    if (call.opset() < 18 && !call.has("num_outputs") && x.size(axis) % count != 0) {
      refuse("an axis of size {} does not split into {} equal parts", x.size(axis), count);
    }
    lengths = even_lengths(x.size(axis), ceil_divide(x.size(axis), count), count);
  }
  expect_count(lengths.size(), count, "split");
  if (const auto open = std::find(lengths.begin(), lengths.end(), -1); open != lengths.end()) {
    call.repair("read -1 among its lengths as the rest, as TensorFlow and Paddle do");
    *open = 0;
    *open = x.size(axis) - total_of(lengths);
  }
  const Values parts = split(x, axis, lengths);
  for (std::size_t index = 0; index < parts.size(); ++index) {
    call.set_output(index, parts[index]);
  }
}

Value slice_axes(const Call& call, int inputs_since) {
  const Value x = call.input(0);
  const std::optional<Shape> ends = call.moved_integers("ends", 2, inputs_since);
  if (!ends) {
    refuse("it has no ends");
  }
  const Shape starts = call.moved_integers("starts", 1, inputs_since).value_or(Shape());
  const std::optional<Shape> named = call.moved_integers("axes", 3, inputs_since);
  const Axes axes =
      named ? distinct_axes(*named, x.rank())
            : axis_range(0, static_cast<int>(std::min<std::int64_t>(length(starts), x.rank())));
  const Shape steps = call.has_input(4) ? call.known_integers(4) : Shape(axes.size(), 1);
  expect_count(starts.size(), length(axes), "starts");
  expect_count(ends->size(), length(axes), "ends");
  expect_count(steps.size(), length(axes), "steps");

  op::Slice cut{Shape(x.shape().size(), 0), Shape(x.shape().size(), 1), x.shape()};
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const int axis = axes[index];
    const std::int64_t size = x.size(axis);
    const std::int64_t step = std::clamp(steps[index], -limits::extent, limits::extent);
    if (step == 0) {
      refuse("a step is 0");
    }
    if (size == 0) {
      continue;
    }
    const auto position = [&](std::int64_t given, std::int64_t lowest) {
      return std::clamp(given < 0 ? given + size : given, lowest, step > 0 ? size : size - 1);
    };
    const std::int64_t start = position(starts[index], 0);
    const std::int64_t end = position((*ends)[index], step > 0 ? 0 : -1);
    cut.shape[axis] = std::max<std::int64_t>(ceil_divide(end - start, step), 0);
    cut.starts[axis] = cut.shape[axis] > 0 ? start : 0;
    cut.steps[axis] = cut.shape[axis] > 1 ? step : 1;
  }
  return call.builder().add(cut, {x});
}

Value apply_slice(Call& call) {
  return slice_axes(call, 10);
}

Value dynamic_slice(Call& call) {
  return slice_axes(call, 1);
}

/// The border at positions [first, first + count), which lie outside the axis.
Value border(const Call& call, Value x, int axis, std::string_view mode, std::int64_t first,
             std::int64_t count) {
  const std::int64_t size = x.size(axis);
  if (size == 0) {
    refuse("an empty axis cannot be padded in mode {}", quote(mode));
  }
  const std::int64_t period = mode == "wrap" ? size : std::max<std::int64_t>(2 * size - 2, 1);
  Shape sources(call.reserve_table({count}));
  for (std::int64_t index = 0; index < count; ++index) {
    const std::int64_t position = first + index;
    const std::int64_t phase = position - floor_divide(position, period) * period;
    sources[index] = mode == "edge" ? std::clamp<std::int64_t>(position, 0, size - 1)
                     : phase < size ? phase
                                    : period - phase;
  }
  return take(call, x, axis, sources);
}

Value pad_value(const Call& call, Value x) {
  if (call.uses_attribute("value", 2, 11)) {
    return scalar_like(x, call.number("value"));
  }
  const Value given = call.optional_input(2);
  if (!given || given.count() == 0) {
    return scalar_like(x, 0);
  }
  expect_count(given.count(), 1, "constant_value");
  if (given.type() != x.type()) {
    call.repair(
        fmt::format("converted its {} value to {}", name_of(given.type()), name_of(x.type())));
  }
  return convert(reshape(given, {}), x.type());
}

Value apply_pad(Call& call) {
  Value x = call.input(0);
  const Shape amounts =
      call.moved_integers(call.has("paddings") ? "paddings" : "pads", 1, 11).value_or(Shape());
  const Axes axes =
      call.has_input(3) ? distinct_axes(call.known_integers(3), x.rank()) : identity_perm(x.rank());
  expect_count(amounts.size(), 2 * length(axes), "pads");
  const std::string_view mode = call.choice("mode", {"constant", "reflect", "edge", "wrap"});

  Shape before(x.shape().size(), 0);
  Shape after = before;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const int axis = axes[index];
    const std::int64_t front = bounded(amounts[index], -x.size(axis), "a pad");
    const std::int64_t back = bounded(amounts[index + axes.size()], -x.size(axis), "a pad");
    before[axis] = std::max<std::int64_t>(front, 0);
    after[axis] = std::max<std::int64_t>(back, 0);
    const std::int64_t kept = x.size(axis) + (front - before[axis]) + (back - after[axis]);
    x = slice(x, axis, before[axis] - front, bounded(kept, 0, "the size that negative pads leave"));
  }
  if (mode == "constant") {
    return pad(x, before, after, pad_value(call, x));
  }
  Shape padded = x.shape();
  for (const int axis : axes) {
    padded[axis] += before[axis] + after[axis];
  }
  Builder::check_size(x.type(), padded);
  for (const int axis : axes) {
    if (before[axis] + after[axis] > 0) {
      x = concat({border(call, x, axis, mode, -before[axis], before[axis]), x,
                  border(call, x, axis, mode, x.size(axis), after[axis])},
                 axis);
    }
  }
  return x;
}

Value center_crop_pad(Call& call) {
  Value x = call.input(0);
  const Shape target = call.known_integers(1);
  const Axes axes =
      call.has("axes") ? distinct_axes(call.integers("axes"), x.rank()) : identity_perm(x.rank());
  expect_count(target.size(), length(axes), "shape");
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const std::int64_t growth = bounded(target[index], 0, "a size") - x.size(axes[index]);
    x = pad_axis(x, axes[index], growth / 2, growth - growth / 2);
  }
  return x;
}

/// `border` is left, top, right, bottom; `scale`, if given, is the height and width to keep.
Value crop(Call& call) {
  Value x = call.input_of_rank(0, 4);
  const Shape margins = call.integers("border");
  const Shape kept = call.integers("scale");
  expect_count(margins.size(), 4, "border");
  expect_count(kept.size(), kept.empty() ? 0 : 2, "scale");
  for (const int axis : {2, 3}) {
    const std::int64_t start = bounded(margins[3 - axis], 0, "a border");
    const std::int64_t rest = x.size(axis) - start - bounded(margins[5 - axis], 0, "a border");
    x = slice(x, axis, start, bounded(kept.empty() ? rest : kept[axis - 2], 0, "the size kept"));
  }
  return x;
}

}  // namespace

Values split(Value x, int axis, const Shape& lengths) {
  if (const std::int64_t total = total_of(lengths); total != x.size(axis)) {
    refuse("its parts add up to {}, but axis {} of {} has size {}", total, axis,
           to_string(x.shape()), x.size(axis));
  }
  Values parts;
  std::int64_t start = 0;
  for (const std::int64_t part : lengths) {
    parts.push_back(slice(x, axis, part > 0 ? start : 0, part));
    start += part;
  }
  return parts;
}

Shape even_lengths(std::int64_t total, std::int64_t each, std::int64_t count) {
  Shape lengths;
  for (std::int64_t part = 0; part < count; ++part) {
    lengths.push_back(std::clamp<std::int64_t>(total - part * each, 0, each));
  }
  return lengths;
}

Family movement_operators() {
  return {"Joining, cutting and padding",
          {
              {"CenterCropPad", {18}, 2, "axes", center_crop_pad, "Known shape"},
              {"Concat", {1}, many, "axis", apply_concat},
              {"Crop", {1, 9}, 1, "border scale", crop},
              {"DynamicSlice", {1, 9}, 4, "", dynamic_slice, "Known bounds"},
              {"Pad", {1}, 4, "mode paddings pads value", apply_pad, "Known or bounded pads"},
              {"Slice", {1}, 5, "axes ends starts", apply_slice, "Known axes and steps"},
              {"Split", {1}, 2, "axis num_outputs split", apply_split},
          }};
}

}  // namespace ingot::compiler::importer
