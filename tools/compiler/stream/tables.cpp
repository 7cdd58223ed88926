// How gathers and resizes slide: those that pick their rows by a table, as in framing a signal.

#include <algorithm>
#include <numeric>
#include <utility>

#include "compiler/graph/expressions.hpp"
#include "compiler/stream/sliding.hpp"

namespace ingot::compiler::streaming {
namespace {

Rows sources_of(const Sampling& table, Rows rows) {
  const auto [least, most] = std::minmax_element(table.sources.begin() + rows.begin * table.taps,
                                                 table.sources.begin() + rows.end * table.taps);
  return {*least, std::int64_t{*most} + 1};
}

/// The table of those rows alone, for an input that starts at the first row that they read.
Sampling part_of(const Sampling& table, Rows rows) {
  const auto first = static_cast<std::uint32_t>(sources_of(table, rows).begin);
  Sampling part{table.taps};
  for (std::int64_t tap = rows.begin * table.taps; tap < rows.end * table.taps; ++tap) {
    part.sources.push_back(table.sources[tap] - first);
    if (!table.weights.empty()) {
      part.weights.push_back(table.weights[tap]);
    }
  }
  return part;
}

/// Whether a row is made as the one `hop` further on was a run ago.
bool recurs(const Sampling& table, const Timeline& input, std::int64_t row, std::int64_t hop) {
  for (std::int64_t tap = row * table.taps; tap < (row + 1) * table.taps; ++tap) {
    const std::int64_t later = tap + hop * table.taps;
    if (table.sources[later] != table.sources[tap] + input.hop ||
        !input.steady.holds(table.sources[tap]) || !input.steady.holds(table.sources[later]) ||
        (!table.weights.empty() && table.weights[later] != table.weights[tap])) {
      return false;
    }
  }
  return true;
}

/// The table makes about `rows_made` rows of the result's `axis` from every `rows_read`.
Outcome slide_by(const Layer& layer, int axis, const Sampling& table, std::int64_t rows_read,
                 std::int64_t rows_made, std::function<Value(Rows, const Values&)> compute) {
  const Timeline& time = layer.time();
  if (time.hop * rows_made % rows_read != 0) {
    return misfit(time.hop, rows_read / std::gcd(rows_read, rows_made));
  }
  const std::int64_t hop = time.hop * rows_made / rows_read;
  Rows longest;
  for (Rows run; run.end + hop < table.outputs();) {
    run.begin = recurs(table, time, run.end, hop) ? run.begin : run.end + 1;
    ++run.end;
    longest = run.size() > longest.size() ? run : longest;
  }
  Sliding sliding = row_by_row(layer, axis);
  sliding.timeline = {axis, hop, {longest.begin, longest.end + hop}};
  sliding.readings[0].rows = [table](Rows rows) { return sources_of(table, rows); };
  sliding.compute = std::move(compute);
  return sliding;
}

/// Evenly spaced rows have become slices, so these are frames, or padding by reflection.
Outcome slide_picking(const Layer& layer, int axis) {
  const Shape& shape = layer.inputs[1].shape();
  const auto first = static_cast<int>(
      std::find_if(shape.begin(), shape.end(), [](std::int64_t size) { return size > 1; }) -
      shape.begin());
  if (first == static_cast<int>(shape.size())) {
    return reads_whole_window();
  }
  Sampling table{element_count(shape, first + 1, shape.size())};
  for (const std::int64_t index : layer.inputs[1].integers()) {
    if (index < -layer.input_rows() || index >= layer.input_rows()) {
      return reads_whole_window();
    }
    table.sources.push_back(index < 0 ? index + layer.input_rows() : index);
  }
  const std::int64_t middle = shape[first] / 2 * table.taps;
  const std::int64_t step =
      std::int64_t{table.sources[middle]} - table.sources[middle - table.taps];
  if (step < 1) {
    return reads_whole_window();
  }
  return slide_by(layer, axis + first, table, step, 1, [=](Rows rows, const Values& inputs) {
    const std::vector<std::uint32_t> sources = part_of(table, rows).sources;
    Shape part = shape;
    part[first] = rows.size();
    const Value indices = inputs[0].builder().constant(part, Shape(sources.begin(), sources.end()));
    return gather(inputs[0], indices, axis);
  });
}

Outcome slide_gather(const Layer& layer, const op::Gather& gather) {
  const int axis = layer.time().axis;
  if (gather.elements) {
    return reads_whole_window();
  }
  if (layer.lead == 1) {
    return row_by_row(layer, gather.axis + axis);
  }
  if (axis != gather.axis) {
    return row_by_row(layer, axis < gather.axis ? axis : axis + layer.inputs[1].rank() - 1);
  }
  return layer.inputs[1].is_constant() ? slide_picking(layer, axis) : reads_whole_window();
}

/// Null for a primitive that is none.
op::Resize* resize_in(Op& op) {
  if (auto* narrow = std::get_if<op::Int8Resize>(&op)) {
    return &narrow->resize;
  }
  auto* wide = std::get_if<op::Int16Resize>(&op);
  return wide == nullptr ? std::get_if<op::Resize>(&op) : &wide->resize;
}

}  // namespace

std::optional<Outcome> slide_table(const Layer& layer) {
  if (const auto* gather = layer.node->as<op::Gather>()) {
    return slide_gather(layer, *gather);
  }
  Op whole = layer.node->op;
  const op::Resize* resize = resize_in(whole);
  if (resize == nullptr) {
    return std::nullopt;
  }
  const int axis = layer.time().axis;
  if (axis != 1 && axis != 2) {
    return row_by_row(layer, axis);
  }
  const Sampling& table = axis == 1 ? resize->y : resize->x;
  return slide_by(layer, axis, table, layer.input_rows(), table.outputs(),
                  [whole, axis](Rows rows, const Values& inputs) {
                    Op op = whole;
                    Sampling& part = axis == 1 ? resize_in(op)->y : resize_in(op)->x;
                    part = part_of(part, rows);
                    return inputs[0].builder().add(op, inputs);
                  });
}

}  // namespace ingot::compiler::streaming
