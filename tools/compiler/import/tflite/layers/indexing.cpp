#include <algorithm>
#include <limits>

#include "compiler/import/onnx/operators/movement.hpp"
#include "compiler/import/tflite/layers/detection.hpp"
#include "compiler/import/tflite/registry.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

constexpr std::int64_t beyond_any_end = std::numeric_limits<std::int64_t>::max();

/// What the entries of a STRIDED_SLICE's lists do, once each has found its axis.
struct Strides {
  /// Of the entries that take a range.
  Shape entries;
  Shape axes;
  Shape steps;
  /// An entry that takes one position and drops its axis, or else puts a new axis there.
  struct Change {
    std::int64_t entry;
    std::int64_t axis;
    bool adds;
  };
  std::vector<Change> changes;
};

bool has_bit(std::int32_t mask, std::int64_t entry) {
  return entry < 32 && ((static_cast<std::uint32_t>(mask) >> entry) & 1U) != 0;
}

Strides find_axes(const schema::StridedSliceOptions& options, const Shape& steps, int rank) {
  const auto adds = [&](std::int64_t entry) { return has_bit(options.new_axis_mask(), entry); };
  Strides found;
  std::int64_t axis = 0;
  for (std::int64_t entry = 0; entry < length(steps); ++entry) {
    if (has_bit(options.ellipsis_mask(), entry)) {
      axis = rank;
      for (std::int64_t later = entry + 1; later < length(steps); ++later) {
        axis -= adds(later) ? 0 : 1;
      }
    } else if (adds(entry)) {
      found.changes.push_back({entry, axis, true});
    } else if (has_bit(options.shrink_mask(), entry)) {
      found.changes.push_back({entry, axis++, false});
    } else {
      found.entries.push_back(entry);
      found.axes.push_back(axis++);
      found.steps.push_back(steps[entry]);
    }
  }
  return found;
}

Item strided_slice(const Layer& layer, const Item& x) {
  const auto& options = layer.options<schema::StridedSliceOptions>();
  const Shape steps = layer.known(3);
  Builder::check_size(Type::Bool, Shape(steps.size(), 1));
  const Strides strides = find_axes(options, steps, x.bounded().rank());
  const Value begins = layer.indices(1).tensor();
  const Value ends =
      options.end_is_offset() ? begins + layer.indices(2).tensor() : layer.indices(2).tensor();
  const auto unless_masked = [&](Value given, std::int32_t mask, std::int64_t forwards) {
    Values bounds;
    for (const std::int64_t entry : strides.entries) {
      bounds.push_back(has_bit(mask, entry)
                           ? layer.integers({steps[entry] > 0 ? forwards : -1 - forwards})
                           : slice(given, 0, entry, 1));
    }
    return concat(bounds, 0);
  };
  Item y = x;
  if (!strides.axes.empty()) {
    y = layer.onnx("Slice", {x, unless_masked(begins, options.begin_mask(), 0),
                             unless_masked(ends, options.end_mask(), beyond_any_end),
                             layer.integers(strides.axes), layer.integers(strides.steps)});
  }
  for (auto change = strides.changes.rbegin(); change != strides.changes.rend(); ++change) {
    const Value position = has_bit(options.begin_mask(), change->entry)
                               ? scalar_like(begins, 0)
                               : element(begins, 0, change->entry);
    y = change->adds ? layer.onnx("Unsqueeze", {y, layer.integers({change->axis})})
                     : layer.onnx("Gather", {y, position}, {attribute("axis", change->axis)});
  }
  return y;
}

/// A size of -1 takes the rest of its axis.
Item sized_slice(const Layer& layer, const Item& x) {
  const Value begins = layer.indices(1).tensor();
  const Value extents = layer.indices(2).tensor();
  expect_shape(begins, {x.bounded().rank()}, "its list of starts");
  expect_shape(extents, begins.shape(), "its list of sizes");
  if (x.is_counted() || !extents.is_constant()) {
    const Value rest = expand(layer.integers({beyond_any_end}), begins.shape());
    return layer.onnx(
        "Slice",
        {x, begins, select(less(extents, scalar_like(extents, 0)), rest, begins + extents)});
  }
  Value y = x.value;
  const Shape counts = extents.integers();
  if (begins.is_constant()) {
    op::Slice part{begins.integers(), Shape(counts.size(), 1), counts};
    for (int axis = 0; axis < y.rank(); ++axis) {
      const std::int64_t rest = y.size(axis) - bounded(part.starts[axis], 0, "a start");
      part.shape[axis] = counts[axis] == -1 ? rest : counts[axis];
      part.starts[axis] = part.shape[axis] == 0 ? 0 : part.starts[axis];
    }
    return x.with(layer.builder().add(part, {y}));
  }
  for (int axis = 0; axis < y.rank(); ++axis) {
    if (counts[axis] == -1) {
      const Value from = slice(begins, 0, axis, 1);
      const Operands rest{y, from, layer.integers({beyond_any_end}), layer.integers({axis})};
      y = fixed_to(layer.onnx("Slice", rest).bounded(), y.size(axis));
    } else if (counts[axis] != y.size(axis)) {
      y = gather(y, iota(layer.call(), counts[axis]) + element(begins, 0, axis), axis);
    }
  }
  return x.with(y);
}

Item gathered(const Layer& layer, const Item& x) {
  const auto& options = layer.options<schema::GatherOptions>();
  if (options.batch_axes() == 0) {
    return layer.onnx("Gather", {x, layer.stored(1)}, {attribute("axis", options.axis())});
  }
  const Value indices = layer.indices(1).tensor();
  const int axis = normalise_axis(options.axis(), x.tensor().rank());
  const int batch_axes = options.batch_axes() == indices.rank()
                             ? indices.rank()
                             : normalise_axis(options.batch_axes(), indices.rank());
  Value y = layer
                .onnx("GatherND", {move_axis(x.value, axis, batch_axes), unsqueeze(indices, -1)},
                      {attribute("batch_dims", batch_axes)})
                .value;
  // The axes between the batch's and the gathered one come before those of the indices.
  for (int moved = 0; moved < axis - batch_axes; ++moved) {
    y = move_axis(y, indices.rank() + moved, batch_axes + moved);
  }
  return x.with(y);
}

Item gathered_by_coordinates(const Layer& layer, const Item& x) {
  return layer.onnx("GatherND", {x, layer.stored(1)});
}

/// Only the rows that are looked up are dequantised, so that the table stays small.
Results embedding_lookup(const Layer& layer) {
  const Value rows = layer.stored(0).tensor();
  const Encoding table = layer.encoding(1);
  if (table.scales.size() <= 1) {
    return layer.dequantised(Item::of(gather(layer.stored(1).tensor(), rows, 0)), 1);
  }
  if (table.axis != 0 || table.zero_points != Shape(table.scales.size(), 0)) {
    return gather(layer.input(1), rows, 0);
  }
  const Value y = as_float(gather(layer.stored(1).tensor(), rows, 0));
  return y * along(gather(vector_constant(layer.call(), table.scales), rows, 0), 0, y.rank());
}

/// Replaces the block of `x` that starts at `starts` on the axes from `axis` on.
Value overwritten(const Layer& layer, Value x, Value block, Value starts, int axis) {
  if (axis == x.rank() || block.count() == 0) {
    return axis == x.rank() ? block : x;
  }
  const std::int64_t count = block.size(axis);
  const std::int64_t last = bounded(x.size(axis) - count, 0, "the room around the update");
  if (last == 0) {
    return overwritten(layer, x, block, starts, axis + 1);
  }
  const Value start = minimum(maximum(element(starts, 0, axis), scalar_like(starts, 0)),
                              scalar_like(starts, static_cast<double>(last)));
  const Value positions = iota(layer.call(), count) + start;
  const Value middle = overwritten(layer, gather(x, positions, axis), block, starts, axis + 1);
  if (!start.is_constant()) {
    return layer.builder().add(op::Scatter{axis}, {x, positions, middle});
  }
  const std::int64_t first = start.integers().front();
  const Values parts = split(x, axis, {first, count, last - first});
  return concat({parts[0], middle, parts[2]}, axis);
}

Item updated_slice(const Layer& layer, const Item& x) {
  const int rank = x.tensor().rank();
  const Value block = layer.call().of_rank(layer.like_output(1).tensor(), 1, rank, rank);
  return x.with(overwritten(layer, x.value, block, layer.indices(2).tensor(), 0));
}

Results scatter_nd(const Layer& layer) {
  const Value updates = layer.input(1);
  const Item zeros = layer.onnx("Expand", {scalar_like(updates, 0), layer.indices(2)});
  return layer.onnx("ScatterND", {zeros, layer.indices(0), updates},
                    {{"reduction", "", {}, {}, {"add"}}});
}

Results sparse_to_dense(const Layer& layer) {
  Value indices = layer.indices(0).tensor();
  indices = indices.rank() < 2 ? reshape(indices, {indices.count(), 1}) : indices;
  const Item background = layer.onnx("Expand", {layer.like_output(3), layer.indices(1)});
  return layer.onnx(
      "ScatterND", {background, indices, expand(layer.like_output(2).tensor(), {indices.size(0)})});
}

/// Unlike ONNX's, a negative index is nowhere.
Results one_hot(const Layer& layer) {
  const Value indices = layer.indices(0).tensor();
  const int axis =
      normalise_axis(layer.options<schema::OneHotOptions>().axis(), indices.rank() + 1);
  const Value places = iota(layer.call(), layer.call().known_integer(1));
  return select(equal(unsqueeze(indices, axis), along(places, axis, indices.rank() + 1)),
                layer.like_output(2).tensor(), layer.like_output(3).tensor());
}

Item reversed_sequences(const Layer& layer, const Item& x) {
  const auto& options = layer.options<schema::ReverseSequenceOptions>();
  Axes order = distinct_axes({options.time_axis(), options.batch_axis()}, x.tensor().rank());
  for (const int axis : identity_perm(x.value.rank())) {
    if (axis != order[0] && axis != order[1]) {
      order.push_back(axis);
    }
  }
  const Item y = layer.onnx("ReverseSequence", {transpose(x.value, order), layer.stored(1)});
  return x.with(transpose(y.value, inverse(order)));
}

Results true_coordinates(const Layer& layer) {
  return layer.onnx("Transpose", {layer.onnx("NonZero", {layer.real(0)})});
}

}  // namespace

Table indexing_layers() {
  return {"Slices, gathers and selection",
          {
              {"DYNAMIC_UPDATE_SLICE", moving<updated_slice>},
              {"EMBEDDING_LOOKUP", embedding_lookup},
              {"GATHER", moving<gathered>},
              {"GATHER_ND", moving<gathered_by_coordinates>},
              {"NON_MAX_SUPPRESSION_V4", non_max_suppression, "Known limit"},
              {"NON_MAX_SUPPRESSION_V5", non_max_suppression, "Known limit, and a sigma of 0"},
              {"ONE_HOT", one_hot, "Known depth"},
              {"REVERSE_SEQUENCE", moving<reversed_sequences>},
              {"SCATTER_ND", scatter_nd, "Known shape"},
              {"SLICE", moving<sized_slice>,
               "If the data chooses the starts, a size of -1 must start at 0"},
              {"SPARSE_TO_DENSE", sparse_to_dense, "Known shape"},
              {"STRIDED_SLICE", moving<strided_slice>, "Known steps"},
              {"WHERE", true_coordinates, "Gives a [counted axis](lengths.md)"},
          }};
}

}  // namespace ingot::compiler::importer::tflite
