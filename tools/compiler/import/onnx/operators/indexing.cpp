#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/movement.hpp"

namespace ingot::compiler::importer {
namespace {

Value indices_of(const Call& call, std::size_t index) {
  const Value indices = call.input(index);
  if (detail::is_float(indices.type()) && indices.is_constant()) {
    call.repair("read its indices, which are floats, as integers");
    return call.builder().constant(indices.shape(), call.known_integers(index));
  }
  if (detail::is_float(indices.type()) || indices.type() == Type::Bool) {
    refuse("its indices are {}, but must be integers", name_of(call.item(index).type));
  }
  return indices;
}

Value apply_gather(Call& call) {
  const Value x = call.input(0);
  return gather(x, indices_of(call, 1), call.axis(x.rank(), 0));
}

/// The corner of x that indices cover, which on the other axes may be less than all of it.
Value covered_part(Value x, Value indices, int axis) {
  if (indices.rank() != x.rank()) {
    refuse("its indices must have as many axes as its data");
  }
  for (int other = 0; other < x.rank(); ++other) {
    x = other == axis ? x : slice(x, other, 0, indices.size(other));
  }
  return x;
}

Value gather_elements(Call& call) {
  const Value x = call.input(0);
  const Value indices = indices_of(call, 1);
  const int axis = call.axis(x.rank(), 0);
  return take_elements(covered_part(x, indices, axis), indices, axis);
}

op::Scatter scatter_op(const Call& call, int axis, bool elements) {
  const std::string_view reduction = call.choice("reduction", {"none", "add", "mul", "max", "min"});
  op::Scatter scatter{axis, elements, reduction != "none", BinaryFunction::Add};
  if (reduction == "mul") {
    scatter.function = BinaryFunction::Multiply;
  } else if (reduction == "max") {
    scatter.function = BinaryFunction::Maximum;
  } else if (reduction == "min") {
    scatter.function = BinaryFunction::Minimum;
  }
  return scatter;
}

Value scatter_elements(Call& call) {
  const Value x = call.input(0);
  const Value indices = indices_of(call, 1);
  const int axis = call.axis(x.rank(), 0);
  Value result = call.builder().add(scatter_op(call, axis, true),
                                    {covered_part(x, indices, axis), indices, call.input(2)});
  // Put back, one axis at a time, what the indices do not cover.
  for (int other = 0; other < x.rank(); ++other) {
    if (const std::int64_t done = result.size(other); done < x.size(other)) {
      Value rest = slice(x, other, done, x.size(other) - done);
      for (int later = other + 1; later < x.rank(); ++later) {
        rest = slice(rest, later, 0, result.size(later));
      }
      result = concat({result, rest}, other);
    }
  }
  return result;
}

/// Turns rows of coordinates, along the last axis, into positions in a flattened block of
/// `bounds`. A row that lies outside becomes `outside`, for the gather or scatter to reject.
Value flat_positions(const Call& call, Value indices, const Shape& bounds, Value offset,
                     std::int64_t outside) {
  const Value limit = vector_constant(call, bounds);
  const Value wrapped = wrapped_indices(indices, limit);
  const Value is_inside = both(at_most(scalar_like(wrapped, 0), wrapped), less(wrapped, limit));
  const Axes last{indices.rank() - 1};
  const Value positions = sum(wrapped * vector_constant(call, strides_of(bounds)), last) + offset;
  return element(
      masked(reduce(Reduction::Minimum, is_inside, last), positions, static_cast<double>(outside)),
      -1, 0);
}

/// How many of the data's axes each row of indices addresses.
int index_depth(Value x, Value indices, int batch_axes) {
  if (indices.rank() <= batch_axes || indices.size(-1) < 1 ||
      indices.size(-1) > x.rank() - batch_axes) {
    refuse("indices of shape {} do not address data of shape {}", to_string(indices.shape()),
           to_string(x.shape()));
  }
  return static_cast<int>(indices.size(-1));
}

Value gather_nd(Call& call) {
  const Value x = call.input(0);
  const Value indices = indices_of(call, 1);
  const auto batch_axes = static_cast<int>(bounded(call.integer("batch_dims", 0), 0, "batch_dims"));
  const int end = batch_axes + index_depth(x, indices, batch_axes);
  const Shape batch = sizes(x.shape(), 0, batch_axes);
  if (batch != sizes(indices.shape(), 0, batch_axes)) {
    refuse("its data and indices differ in their first {} axes", batch_axes);
  }
  const Shape bounds = sizes(x.shape(), batch_axes, end);
  const Value offsets =
      reshape(iota(call, element_count(batch)) * static_cast<double>(element_count(bounds)),
              joined(batch, Shape(indices.rank() - batch_axes, 1)));
  const Value rows = merge_axes(x, 0, end);
  return gather(rows, flat_positions(call, indices, bounds, offsets, rows.size(0)), 0);
}

/// The first of the positions, if they are known to be consecutive and within `size`.
std::optional<std::int64_t> start_of_run(Value positions, std::int64_t size) {
  if (!positions.is_constant() || positions.count() == 0) {
    return std::nullopt;
  }
  const Shape values = positions.integers();
  for (std::int64_t index = 0; index < length(values); ++index) {
    if (values[index] != values.front() + index || values[index] >= size) {
      return std::nullopt;
    }
  }
  return values.front();
}

/// `x` with a block of it replaced, from that axis on.
Value with_block(Value x, Value block, const Shape& starts, int axis = 0) {
  while (axis < x.rank() && x.size(axis) == block.size(axis)) {
    ++axis;
  }
  if (axis == x.rank()) {
    return block;
  }
  const std::int64_t size = block.size(axis);
  const Values parts = split(x, axis, {starts[axis], size, x.size(axis) - starts[axis] - size});
  return concat({parts[0], with_block(parts[1], block, starts, axis + 1), parts[2]}, axis);
}

/// The result of a ScatterND, if its positions go in order through one block of the first axes.
Value scatter_block(Value x, int depth, Value positions, Value updates) {
  if (!positions.is_constant() || positions.count() == 0) {
    return {};
  }
  const Shape values = positions.integers();
  const Shape strides = strides_of(sizes(x.shape(), 0, depth));
  if (values.front() < 0 || values.back() >= element_count(x.shape(), 0, depth)) {
    return {};
  }
  Shape starts(x.rank(), 0);
  Shape shape = x.shape();
  for (int axis = 0; axis < depth; ++axis) {
    starts[axis] = values.front() / strides[axis] % x.size(axis);
    shape[axis] =
        std::max<std::int64_t>(values.back() / strides[axis] % x.size(axis) - starts[axis] + 1, 0);
  }
  if (element_count(shape, 0, depth) != length(values)) {
    return {};
  }
  for (std::int64_t index = 0; index < length(values); ++index) {
    std::int64_t position = values.front();
    for (std::int64_t axis = depth, rest = index; axis-- > 0; rest /= shape[axis]) {
      position += rest % shape[axis] * strides[axis];
    }
    if (values[index] != position) {
      return {};
    }
  }
  return with_block(x, reshape(updates, shape), starts);
}

Value scatter_nd(Call& call) {
  const Value x = call.input(0);
  const Value indices = indices_of(call, 1);
  const int depth = index_depth(x, indices, 0);
  const Shape row = sizes(x.shape(), depth);
  expect_shape(call.input(2), joined(sizes(indices.shape(), 0, indices.rank() - 1), row),
               "updates");
  const Value rows = merge_axes(x, 0, depth);
  Value positions = flat_positions(call, indices, sizes(x.shape(), 0, depth),
                                   call.builder().scalar(Type::Int64, 0), rows.size(0));
  positions = reshape(positions, {positions.count()});
  const Value updates = reshape(call.input(2), joined({positions.count()}, row));
  const op::Scatter scatter = scatter_op(call, 0, false);
  // PyTorch writes an assignment to a slice this way.
  if (const Value result = scatter.combine || x.count() == 0
                               ? Value()
                               : scatter_block(x, depth, positions, updates)) {
    return result;
  }
  if (const auto start = start_of_run(positions, rows.size(0)); start && !scatter.combine) {
    const Values parts =
        split(rows, 0, {*start, positions.count(), rows.size(0) - *start - positions.count()});
    return reshape(concat({parts[0], updates, parts[2]}, 0), x.shape());
  }
  return reshape(call.builder().add(scatter, {rows, positions, updates}), x.shape());
}

Value tensor_scatter(Call& call) {
  const Value cache = call.input_of_rank(0, 2, any_rank);
  const Value update = call.input_of_rank(1, cache.rank());
  const int axis = call.axis(cache.rank(), -2);
  Value positions = along(iota(call, update.size(axis)), axis, cache.rank());
  if (call.has_input(2)) {
    positions = positions + along(convert(indices_of(call, 2), Type::Int64), 0, cache.rank());
  }
  if (call.choice("mode", {"linear", "circular"}) == "circular") {
    positions = binary(BinaryFunction::Modulo, positions,
                       scalar_like(positions, static_cast<double>(cache.size(axis))));
  }
  return call.builder().add(op::Scatter{axis, true},
                            {cache, expand(positions, update.shape()), update});
}

Value apply_reverse_sequence(Call& call) {
  const Value x = call.input_of_rank(0, 2, any_rank);
  const Axes axes = distinct_axes({call.integer("time_axis", 0), call.integer("batch_axis", 1)}, 2);
  const Value lengths = indices_of(call, 1);
  expect_shape(lengths, {x.size(axes[1])}, "sequence_lens");
  const Value times = along(iota(call, x.size(axes[0])), axes[0], x.rank());
  const Value ends = along(convert(lengths, Type::Int64), axes[1], x.rank());
  return take_elements(x, expand(select(less(times, ends), ends - times - 1, times), x.shape()),
                       axes[0]);
}

}  // namespace

Family indexing_operators() {
  return {"Gathers and scatters",
          {
              {"Gather", {1}, 2, "axis", apply_gather},
              {"GatherElements", {11}, 2, "axis", gather_elements},
              {"GatherND", {11}, 2, "batch_dims", gather_nd},
              {"ReverseSequence", {10}, 2, "batch_axis time_axis", apply_reverse_sequence},
              {"Scatter", {9, 10}, 3, "axis", scatter_elements},
              {"ScatterElements", {11}, 3, "axis reduction", scatter_elements},
              {"ScatterND", {11}, 3, "reduction", scatter_nd},
              {"TensorScatter", {24}, 3, "axis mode", tensor_scatter},
              {"com.microsoft:GatherND", {1}, 2, "", gather_nd},
          }};
}

}  // namespace ingot::compiler::importer
