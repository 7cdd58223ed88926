#include <algorithm>

#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

void identity(Call& call) {
  call.set_output(0, call.item(0));
}

Value shape_of(Call& call) {
  const Value x = call.input(0);
  const auto position = [&](std::int64_t given) {
    return static_cast<int>(
        std::clamp<std::int64_t>(given < 0 ? given + x.rank() : given, 0, x.rank()));
  };
  const int first = position(call.integer("start", 0));
  return vector_constant(
      call, sizes(x.shape(), first, std::max(first, position(call.integer("end", x.rank())))));
}

Value size_of_tensor(Call& call) {
  return call.builder().constant({}, Shape{call.input(0).count()});
}

Value apply_reshape(Call& call) {
  const Value x = call.input(0);
  const std::optional<Shape> given = call.moved_integers("shape", 1, 5);
  if (!given || given->size() > limits::rank) {
    refuse("it needs a shape of at most {} axes", limits::rank);
  }
  Shape shape = *given;
  const auto is_open = [](std::int64_t size) { return size < 0; };
  const auto open = std::find_if(shape.begin(), shape.end(), is_open);
  if (std::count_if(shape.begin(), shape.end(), is_open) > 1) {
    refuse("the shape {} has more than one open size", to_string(*given));
  }
  if (open != shape.end() && *open != -1) {  // tf2onnx multiplies a batch of -1 by other sizes.
    call.repair(fmt::format("read {} in its shape as -1", *open));
  }
  for (int axis = 0; axis < length(shape); ++axis) {
    if (shape[axis] == 0 && !call.flag("allowzero")) {
      shape[axis] = x.size(axis);
    }
  }
  if (open != shape.end()) {
    *open = 1;
  }
  check_shape(shape);
  if (open != shape.end() && element_count(shape) != 0) {
    *open = x.count() / element_count(shape);
  }
  if (element_count(shape) != x.count()) {
    refuse(
        "cannot reshape {} to {}; if you changed an input's size, the model may be fixed to its "
        "own",
        to_string(x.shape()), to_string(*given));
  }
  return reshape(x, shape);
}

Value flatten(Call& call) {
  const Value x = call.input(0);
  const int axis = call.integer("axis", 1) == x.rank() ? x.rank() : call.axis(x.rank(), 1);
  return reshape(x,
                 {element_count(sizes(x.shape(), 0, axis)), element_count(sizes(x.shape(), axis))});
}

Value squeeze(Call& call) {
  const Value x = call.input(0);
  const Axes axes = distinct_axes(call.moved_integers("axes", 1, 13).value_or(Shape()), x.rank());
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const bool is_named = std::count(axes.begin(), axes.end(), axis) != 0;
    if (is_named && x.size(axis) != 1) {
      refuse("cannot squeeze axis {} of {}, whose size is not 1", axis, to_string(x.shape()));
    }
    if (axes.empty() ? x.size(axis) != 1 : !is_named) {
      shape.push_back(x.size(axis));
    }
  }
  return reshape(x, shape);
}

Value apply_unsqueeze(Call& call) {
  const Value x = call.input(0);
  const std::optional<Shape> given = call.moved_integers("axes", 1, 13);
  if (!given || given->size() > limits::rank) {
    refuse("it needs axes, and at most {} of them", limits::rank);
  }
  Axes axes = distinct_axes(*given, x.rank() + static_cast<int>(given->size()));
  std::sort(axes.begin(), axes.end());
  Shape shape = x.shape();
  for (const int axis : axes) {
    shape.insert(shape.begin() + axis, 1);
  }
  return reshape(x, shape);
}

Value expand_dims(Call& call) {
  const Value x = call.input(0);
  return unsqueeze(x, normalise_axis(call.known_integer(1), x.rank() + 1));
}

Value apply_transpose(Call& call) {
  const Value x = call.input(0);
  const Shape given = call.integers("perm");
  if (given.empty()) {
    const Axes forwards = identity_perm(x.rank());
    return transpose(x, {forwards.rbegin(), forwards.rend()});
  }
  expect_count(given.size(), x.rank(), "perm");
  const Axes perm = distinct_axes(given, x.rank());
  if (const Shape read(perm.begin(), perm.end()); read != given) {
    call.repair(fmt::format("read perm {} as {}", to_string(given), to_string(read)));
  }
  return transpose(x, perm);
}

Value apply_expand(Call& call) {
  const Value x = call.input(0);
  Shape shape = call.known_integers(1);
  if (std::count(shape.begin(), shape.end(), -1) != 0) {
    call.repair("read -1 in its shape as keeping that size, as PyTorch does");
    std::replace(shape.begin(), shape.end(), -1, 1);
  }
  check_shape(shape);
  return expand(x, broadcast_shapes(x.shape(), shape));
}

Value tile(Call& call) {
  Value x = call.input(0);
  Shape repeats = call.known_integers(1);
  if (call.has_input(2)) {  // Opset 1 repeats one axis.
    repeats.assign(x.shape().size(), 1);
    repeats[normalise_axis(call.known_integer(2), x.rank())] = call.known_integer(1);
  }
  expect_count(repeats.size(), x.rank(), "repeats");
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (bounded(repeats[axis], 0, "a repeat") != 1) {
      const Value spaced = unsqueeze(x, axis);
      Shape shape = spaced.shape();
      shape[axis] = repeats[axis];
      check_shape(shape);
      x = merge_axes(expand(spaced, shape), axis, axis + 2);
    }
  }
  return x;
}

// These two work channels last, as their neighbours do, so that the transposes cancel.

Value depth_to_space(Call& call) {
  const Value x = channels_last(call.input_of_rank(0, 4));
  const std::int64_t block = bounded(call.integer("blocksize"), 1, "blocksize");
  const std::int64_t depth = x.size(3) / (block * block);
  if (depth * block * block != x.size(3)) {
    refuse("{} channels do not divide into blocks of {} x {}", x.size(3), block, block);
  }
  const Value blocks = call.choice("mode", {"DCR", "CRD"}) == "DCR"
                           ? transpose(regroup(x, 3, 4, {block, block, depth}), {0, 1, 3, 2, 4, 5})
                           : transpose(regroup(x, 3, 4, {depth, block, block}), {0, 1, 4, 2, 5, 3});
  return channels_first(reshape(blocks, {x.size(0), x.size(1) * block, x.size(2) * block, depth}));
}

Value space_to_depth(Call& call) {
  const Value x = channels_last(call.input_of_rank(0, 4));
  const std::int64_t block = bounded(call.integer("blocksize"), 1, "blocksize");
  if (x.size(1) % block != 0 || x.size(2) % block != 0) {
    refuse("{} x {} pixels do not divide into blocks of {}", x.size(1), x.size(2), block);
  }
  const Value blocks = regroup(x, 1, 3, {x.size(1) / block, block, x.size(2) / block, block});
  return channels_first(merge_axes(transpose(blocks, {0, 1, 3, 2, 4, 5}), 3, 6));
}

}  // namespace

Family shape_operators() {
  return {"Shapes and layout",
          {
              {"DepthToSpace", {1}, 1, "blocksize mode", depth_to_space},
              {"Expand", {8}, 2, "", apply_expand, "Known or bounded shape"},
              {"Flatten", {1}, 1, "axis", flatten},
              {"Identity", {1}, 1, "", identity},
              {"MemcpyFromHost", {1}, 1, "", identity, "Written by ONNX Runtime"},
              {"MemcpyToHost", {1}, 1, "", identity, "Written by ONNX Runtime"},
              {"Reshape",
               {1},
               2,
               "allowzero shape",
               apply_reshape,
               "Known shape, unless its data is counted"},
              {"Shape", {1}, 1, "end start", shape_of},
              {"Size", {1}, 1, "", size_of_tensor},
              {"SpaceToDepth", {1}, 1, "blocksize", space_to_depth},
              {"Squeeze", {1}, 2, "axes", squeeze, "Known axes"},
              {"Tile", {1}, 3, "", tile, "Known or bounded repeats"},
              {"Transpose", {1}, 1, "perm", apply_transpose},
              {"Unsqueeze", {1}, 2, "axes", apply_unsqueeze, "Known axes"},
              {"com.microsoft:ExpandDims", {1}, 2, "", expand_dims, "Known axis"},
          }};
}

}  // namespace ingot::compiler::importer
