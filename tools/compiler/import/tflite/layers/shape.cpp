#include <algorithm>

#include "compiler/import/onnx/operators/movement.hpp"
#include "compiler/import/tflite/registry.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

Item reshaped(const Layer& layer, const Item& x) {
  if (layer.has(1) && layer.stored(1).tensor().rank() == 1) {
    return layer.onnx("Reshape", {x, layer.indices(1)}, {attribute("allowzero", 1)});
  }
  const auto* stated = layer.options<schema::ReshapeOptions>().shape();
  Shape shape = numbers_of(stated != nullptr ? stated : layer.declared_output().shape());
  if (shape == Shape{0} && x.tensor().count() == 1) {  // Old files write a scalar's shape so.
    shape.clear();
  }
  return layer.onnx("Reshape", {x, layer.integers(shape)}, {attribute("allowzero", 1)});
}

Item squeezed(const Layer& layer, const Item& x) {
  const Shape axes = numbers_of(layer.options<schema::SqueezeOptions>().axes());
  return layer.onnx("Squeeze", {x, axes.empty() ? Value() : layer.integers(axes)});
}

Item with_new_axis(const Layer& layer, const Item& x) {
  return layer.onnx("Unsqueeze", {x, layer.integers({layer.call().known_integer(1)})});
}

Item transposed(const Layer& layer, const Item& x) {
  const Axes perm = distinct_axes(layer.known(1), x.bounded().rank());
  return layer.onnx("Transpose", {x}, {attribute("perm", Shape(perm.begin(), perm.end()))});
}

Item unchanged(const Layer& /*layer*/, const Item& x) {
  return x;
}

Item broadcast_to(const Layer& layer, const Item& x) {
  return layer.onnx("Expand", {x, layer.indices(1)});
}

Item tiled(const Layer& layer, const Item& x) {
  return layer.onnx("Tile", {x, layer.indices(1)});
}

Item reversed_axes(const Layer& layer, const Item& x) {
  Value y = x.tensor();
  for (const int axis : distinct_axes(layer.known(1), y.rank())) {
    y = reversed(y, axis);
  }
  return x.with(y);
}

/// The amounts before every axis, and then those after.
Shape pads_of(const Layer& layer) {
  const Shape pairs = layer.known(1);
  Shape pads;
  for (const std::size_t end : {0, 1}) {
    for (std::size_t index = end; index < pairs.size(); index += 2) {
      pads.push_back(bounded(pairs[index], 0, "an amount of padding"));
    }
  }
  return pads;
}

Item padded_with_value(const Layer& layer, const Item& x) {
  const Operand fill =
      layer.has(2) ? Operand(layer.like_output(2)) : layer.zero_of(layer.declared_output());
  return layer.onnx("Pad", {x, layer.integers(pads_of(layer)), fill});
}

Item mirror_padded(const Layer& layer, const Item& x) {
  const std::int64_t gap = layer.options<schema::MirrorPadOptions>().is_symmetric() ? 0 : 1;
  Value y = x.tensor();
  const Shape pads = pads_of(layer);
  expect_count(pads.size(), 2 * std::int64_t{y.rank()}, "its list of amounts");
  for (int axis = 0; axis < y.rank(); ++axis) {
    const std::int64_t before = pads[axis];
    const std::int64_t after = pads[y.rank() + axis];
    if (before + after > 0) {
      y = concat({reversed(slice(y, axis, gap, before), axis), y,
                  reversed(slice(y, axis, y.size(axis) - gap - after, after), axis)},
                 axis);
    }
  }
  return x.with(y);
}

/// Unlike other moves, joining rescales.
Operands parts_of(const Layer& layer) {
  const Encoding to = encoding_of(layer.declared_output());
  const auto part = [&](std::size_t index) {
    const Encoding from = layer.encoding(index);
    return !from || !to || from == to ? layer.stored(index)
                                      : layer.encoded(layer.real(index), layer.declared_output());
  };
  Operands parts{part(0)};
  for (std::size_t index = 1; index < layer.input_count(); ++index) {
    parts.emplace_back(part(index));
  }
  return parts;
}

Results concatenation(const Layer& layer) {
  const auto& options = layer.options<schema::ConcatenationOptions>();
  if (options.activation() != schema::Activation::NONE) {
    refuse("it has a fused activation, which TFLite refuses too");
  }
  return layer.onnx("Concat", parts_of(layer), {attribute("axis", options.axis())});
}

Results pack(const Layer& layer) {
  const std::int64_t axis = layer.options<schema::PackOptions>().axis();
  Operands parts = parts_of(layer);
  for (Operand& part : parts) {
    part = layer.onnx("Unsqueeze", {part, layer.integers({axis})});
  }
  return layer.onnx("Concat", parts, {attribute("axis", axis)});
}

Results unpack(const Layer& layer) {
  const Item x = layer.like_output(0);
  const int axis =
      normalise_axis(layer.options<schema::UnpackOptions>().axis(), x.bounded().rank());
  expect_count(layer.call().output_count(), x.bounded().bounds()[axis], "its list of outputs");
  Items parts;
  while (parts.size() < layer.call().output_count()) {
    const Value position = layer.builder().constant({}, Shape{length(parts)});
    parts.push_back(layer.onnx("Gather", {x, position}, {attribute("axis", axis)}));
  }
  return parts;
}

Items split_into(const Layer& layer, const Item& x, std::int64_t axis, const Shape& lengths) {
  return layer.call().apply("Split", {x, Item::of(layer.integers(lengths))},
                            {attribute("axis", axis)}, layer.call().output_count());
}

Results split_evenly(const Layer& layer) {
  const Item x = layer.like_output(1);
  const int axis = normalise_axis(layer.call().known_integer(0), x.bounded().rank());
  const std::int64_t count =
      bounded(static_cast<std::int64_t>(layer.call().output_count()), 1, "the number of outputs");
  return split_into(layer, x, axis, Shape(count, x.bounded().bounds()[axis] / count));
}

Results split_by_lengths(const Layer& layer) {
  const Item x = layer.like_output(0);
  const int axis = normalise_axis(layer.call().known_integer(2), x.bounded().rank());
  Shape lengths = layer.known(1);
  std::int64_t rest = x.bounded().bounds()[axis];
  for (const std::int64_t part : lengths) {
    rest -= std::max<std::int64_t>(bounded(part, -1, "the length of a part"), 0);
  }
  std::replace(lengths.begin(), lengths.end(), std::int64_t{-1}, rest);
  return split_into(layer, x, axis, lengths);
}

Results shape_of_input(const Layer& layer) {
  const Item x = layer.stored(0);
  return layer.onnx("Shape", {x.sequence ? x.member(0) : x});
}

Results rank_of_input(const Layer& layer) {
  return layer.builder().scalar(Type::Int32, layer.stored(0).bounded().rank());
}

Results broadcast_args(const Layer& layer) {
  return layer.integers(broadcast_shapes(layer.known(0), layer.known(1)));
}

Results fill(const Layer& layer) {
  return layer.onnx("Expand", {layer.like_output(1), layer.indices(0)});
}

Results zeros_like(const Layer& layer) {
  return layer.onnx("Expand",
                    {layer.zero_of(layer.declared_output()), shape_of_input(layer).items[0]});
}

Results range(const Layer& layer) {
  return layer.onnx("Range", {layer.stored(0), layer.stored(1), layer.stored(2)});
}

}  // namespace

Table shape_layers() {
  return {"Shapes, joining and padding",
          {
              {"BROADCAST_ARGS", broadcast_args, "Known shapes"},
              {"BROADCAST_TO", moving<broadcast_to>, "Known shape"},
              {"CONCATENATION", concatenation},
              {"DENSIFY", moving<unchanged>, "The plan stores the weights dense"},
              {"EXPAND_DIMS", moving<with_new_axis>, "Known axis"},
              {"FILL", fill, "Known shape"},
              {"MIRROR_PAD", moving<mirror_padded>, "Known amounts"},
              {"PACK", pack},
              {"PAD", moving<padded_with_value>, "Known amounts"},
              {"PADV2", moving<padded_with_value>, "Known amounts"},
              {"RANGE", range, "Known step and length"},
              {"RANK", rank_of_input},
              {"RESHAPE", moving<reshaped>, "Known shape"},
              {"REVERSE_V2", moving<reversed_axes>, "Known axes"},
              {"SHAPE", shape_of_input},
              {"SPLIT", split_evenly, "Known axis"},
              {"SPLIT_V", split_by_lengths, "Known axis and lengths"},
              {"SQUEEZE", moving<squeezed>},
              {"TILE", moving<tiled>, "Known repeats"},
              {"TRANSPOSE", moving<transposed>, "Known order"},
              {"UNPACK", unpack},
              {"ZEROS_LIKE", zeros_like},
          }};
}

}  // namespace ingot::compiler::importer::tflite
