// How the primitives that only move elements slide.

#include <algorithm>
#include <numeric>

#include "compiler/graph/expressions.hpp"
#include "compiler/stream/sliding.hpp"

namespace ingot::compiler::streaming {
namespace {

Shape with_rows(Shape shape, int axis, Rows rows) {
  shape[axis] = rows.size();
  return shape;
}

/// Reads an input that lies at `place` in the result.
Reading placed_at(int axis, Rows place) {
  return {axis, [place](Rows rows) {
            const Rows part = overlap(rows, place);
            return part.empty() ? part : part.shifted(-place.begin);
          }};
}

/// The steady rows are those of the part that has most. The other parts are edges.
Sliding join_along_time(const Layer& layer, int axis) {
  Sliding sliding = row_by_row(layer, axis);
  sliding.timeline.steady = {};
  std::int64_t start = 0;
  for (std::size_t input = 0; input < layer.inputs.size(); ++input) {
    const std::optional<Timeline>& time = layer.timelines[input];
    if (time && time->axis == axis && time->steady.size() > sliding.timeline.steady.size()) {
      sliding.timeline = {axis, time->hop, time->steady.shifted(start)};
    }
    const Rows place{start, start + layer.inputs[input].size(axis)};
    sliding.readings[input] = placed_at(axis, place);
    start = place.end;
  }
  return sliding;
}

}  // namespace

Outcome slide(const Layer& layer, const op::Reshape& reshape) {
  // The axes before time must stay apart from it. Those behind may join it or split from it.
  const Shape& from = layer.inputs[0].shape();
  const Shape& to = reshape.shape;
  const Timeline& time = layer.time();
  const std::int64_t outer = element_count(from, 0, time.axis);
  int axis = 0;
  while (element_count(to, 0, axis + 1) <= outer) {
    ++axis;
  }
  if (element_count(to, 0, axis) != outer) {
    return reads_whole_window();
  }
  const std::int64_t old_row = element_count(from, time.axis + 1, from.size());
  const std::int64_t new_row = element_count(to, axis + 1, to.size());
  if (time.hop * old_row % new_row != 0) {
    return misfit(time.hop, new_row / std::gcd(old_row, new_row));
  }
  const Rows steady_elements{time.steady.begin * old_row, time.steady.end * old_row};
  const auto reads = [=](Rows rows) {
    return Rows{rows.begin * new_row / old_row, (rows.end * new_row + old_row - 1) / old_row};
  };
  return Sliding{
      {axis, time.hop * old_row / new_row, steady_under(steady_elements, new_row, new_row, 0)},
      {{time.axis, reads}},
      [=](Rows rows, const Values& inputs) {
        Value x = inputs[0];
        if (const std::int64_t count = rows.size() * new_row; x.count() != outer * count) {
          x = slice(compiler::reshape(x, {outer, x.count() / outer}), 1,
                    rows.begin * new_row % old_row, count);
        }
        return compiler::reshape(x, with_rows(to, axis, rows));
      }};
}

Outcome slide(const Layer& layer, const op::Transpose& transpose) {
  return row_by_row(layer, inverse(transpose.perm)[layer.time().axis]);
}

Outcome slide(const Layer& layer, const op::Slice& slice) {
  const Timeline& time = layer.time();
  const int axis = time.axis;
  const std::int64_t start = slice.starts[axis];
  const std::int64_t step = slice.shape[axis] == 1 ? 1 : slice.steps[axis];
  if (step < 1) {
    return Obstacle{"reverses the window"};
  }
  if (time.hop % step != 0) {
    return misfit(time.hop, step);
  }
  const auto reads = [=](Rows rows) {
    return Rows{start + rows.begin * step, start + (rows.end - 1) * step + 1};
  };
  return Sliding{{axis, time.hop / step, steady_under(time.steady, step, 1, -start)},
                 {{axis, reads}},
                 [slice, axis](Rows rows, const Values& inputs) {
                   op::Slice part = slice;
                   part.starts[axis] = 0;
                   part.shape[axis] = rows.size();
                   return inputs[0].builder().add(part, inputs);
                 }};
}

Outcome slide(const Layer& layer, const op::Concat& concat) {
  const int axis = layer.time().axis;
  if (concat.axis == axis) {
    return join_along_time(layer, axis);
  }
  Sliding sliding = row_by_row(layer, axis);
  std::fill(sliding.readings.begin(), sliding.readings.end(), Reading{axis});
  return sliding;
}

Outcome slide(const Layer& layer, const op::Pad& pad) {
  const Timeline& time = layer.time();
  const int axis = time.axis;
  const Rows place = Rows{0, layer.input_rows()}.shifted(pad.before[axis]);
  return Sliding{{axis, time.hop, time.steady.shifted(place.begin)},
                 {placed_at(axis, place), {}},
                 [pad, axis, place](Rows rows, const Values& inputs) {
                   op::Pad margins = pad;
                   margins.before[axis] = overlap(rows, {0, place.begin}).size();
                   margins.after[axis] = overlap(rows, {place.end, rows.end}).size();
                   return inputs[0].builder().add(margins, inputs);
                 }};
}

Outcome slide(const Layer& layer, const op::Expand& expand) {
  const int axis =
      layer.time().axis + static_cast<int>(expand.shape.size()) - layer.inputs[0].rank();
  Sliding sliding = row_by_row(layer, axis);
  sliding.compute = [shape = expand.shape, axis](Rows rows, const Values& inputs) {
    return compiler::expand(inputs[0], with_rows(shape, axis, rows));
  };
  return sliding;
}

}  // namespace ingot::compiler::streaming
