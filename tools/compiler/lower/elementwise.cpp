// Lowers the primitives that work element by element.

#include <algorithm>

#include "compiler/graph/fixed_point.hpp"
#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {
namespace {

/// Merges neighbouring axes along which the same inputs are broadcast. The first shape of the
/// result is the output's.
std::vector<Shape> merged_shapes(const Lowering& lowering) {
  const Shape& output = lowering.shape(lowering.output());
  const std::vector<TensorId>& inputs = lowering.node().inputs;
  std::vector<Shape> merged(inputs.size() + 1);
  std::vector<bool> previous;
  for (std::size_t axis = 0; axis < output.size(); ++axis) {
    if (output[axis] == 1) {
      continue;
    }
    std::vector<bool> varies{true};
    for (const TensorId input : inputs) {
      const Shape& shape = lowering.shape(input);
      const std::size_t missing = output.size() - shape.size();
      varies.push_back(axis >= missing && shape[axis - missing] != 1);
    }
    for (std::size_t index = 0; index < merged.size(); ++index) {
      if (varies != previous) {
        merged[index].push_back(1);
      }
      merged[index].back() *= varies[index] ? output[axis] : 1;
    }
    previous = varies;
  }
  return merged;
}

Extent extent_of(Shape sizes) {
  sizes.insert(sizes.begin(), 3 - sizes.size(), 1);
  return {sizes[0], sizes[1], sizes[2]};
}

Type integer_of_size(std::size_t bytes) {
  return bytes == 2 ? Type::Int16 : (bytes == 4 ? Type::Int32 : Type::Int64);
}

}  // namespace

Step& add_elementwise_step(Lowering& lowering) {
  const Shape& shape = lowering.shape(lowering.output());
  const std::vector<TensorId>& ids = lowering.node().inputs;
  const bool is_natural = std::all_of(ids.begin(), ids.end(), [&](TensorId id) {
    return broadcast_extent(lowering.shape(id), shape).has_value();
  });
  const std::vector<Shape> merged = is_natural ? std::vector<Shape>() : merged_shapes(lowering);
  const bool is_merged = !is_natural && !lowering.each_row && merged[0].size() <= 3;
  const Extent whole = is_merged ? extent_of(merged[0]) : natural_extent(shape);
  std::vector<Access> inputs;
  for (std::size_t index = 0; index < ids.size(); ++index) {
    const std::optional<Extent> extent = is_merged
                                             ? extent_of(merged[index + 1])
                                             : broadcast_extent(lowering.shape(ids[index]), shape);
    inputs.push_back(extent ? lowering.access(ids[index], *extent)
                            : broadcast(lowering, ids[index], shape, whole));
  }
  Step& step = lowering.add_step(inputs, {lowering.access(lowering.output(), whole)});
  step.works_in_place = true;
  return step;
}

void lower_node(Lowering& lowering, const op::Convert& convert) {
  Step& step = add_elementwise_step(lowering);
  if (convert.keeps_bits) {
    step.inputs[0].type = step.outputs[0].type = integer_of_size(size_of(convert.type));
    step.parameters = [](Writer& writer) {
      return schema::CreateUnary(writer, UnaryFunction::Identity);
    };
  } else if (convert.is_checked) {
    step.parameters = [](Writer& writer) { return schema::CreateFloat16Convert(writer); };
  } else {
    step.parameters = [](Writer& writer) { return schema::CreateConvert(writer); };
  }
}

void lower_node(Lowering& lowering, const op::Unary& unary) {
  if (lowering.graph[lowering.input()].type == Type::Float16 &&
      unary.function != UnaryFunction::Identity) {
    add_elementwise_step(lowering).parameters = [unary](Writer& writer) {
      return schema::CreateFloat16Unary(writer, unary.function, unary.alpha, unary.beta);
    };
    return;
  }
  if (lowering.graph[lowering.input()].type == Type::Float64) {
    add_elementwise_step(lowering).parameters = [unary](Writer& writer) {
      return schema::CreateFloat64Unary(writer, unary.function, unary.alpha, unary.beta);
    };
    return;
  }
  add_elementwise_step(lowering).parameters = [unary](Writer& writer) {
    return schema::CreateUnary(writer, unary.function, unary.alpha, unary.beta);
  };
}

void lower_node(Lowering& lowering, const op::Binary& binary) {
  if (lowering.graph[lowering.input()].type == Type::Float16) {
    add_elementwise_step(lowering).parameters = [binary](Writer& writer) {
      return schema::CreateFloat16Binary(writer, binary.function);
    };
    return;
  }
  if (lowering.graph[lowering.input()].type == Type::Float64) {
    add_elementwise_step(lowering).parameters = [binary](Writer& writer) {
      return schema::CreateFloat64Binary(writer, binary.function);
    };
    return;
  }
  add_elementwise_step(lowering).parameters = [binary](Writer& writer) {
    return schema::CreateBinary(writer, binary.function);
  };
}

void lower_node(Lowering& lowering, const op::Select& /*select*/) {
  add_elementwise_step(lowering).parameters = [](Writer& writer) {
    return schema::CreateSelect(writer);
  };
}

void lower_node(Lowering& lowering, const op::Quantise& quantise) {
  if (quantise.to.type == Type::Int16) {
    add_elementwise_step(lowering).parameters = [to = quantise.to](Writer& writer) {
      return schema::CreateInt16Quantise(writer, to.scale,
                                         static_cast<std::int16_t>(to.zero_point));
    };
    return;
  }
  const auto create = [quantise](Writer& writer) {
    return schema::CreateQuantise(writer, quantise.to.scale,
                                  static_cast<std::int8_t>(quantise.to.zero_point),
                                  quantise.planar);
  };
  if (!quantise.planar) {
    add_elementwise_step(lowering).parameters = create;
    return;
  }
  const Access output = lowering.access(lowering.output());
  const Extent planes{output.channels * output.height, output.width, 1};
  lowering.add_step({lowering.access(lowering.input(), planes)}, {output}).parameters = create;
}

void lower_node(Lowering& lowering, const op::Dequantise& dequantise) {
  if (dequantise.from.type == Type::Int16) {
    add_elementwise_step(lowering).parameters = [from = dequantise.from](Writer& writer) {
      return schema::CreateInt16Dequantise(writer, from.scale,
                                           static_cast<std::int16_t>(from.zero_point));
    };
    return;
  }
  add_elementwise_step(lowering).parameters = [from = dequantise.from](Writer& writer) {
    return schema::CreateDequantise(writer, from.scale, static_cast<std::int8_t>(from.zero_point));
  };
}

void lower_node(Lowering& lowering, const op::FlipSign& /*flip*/) {
  const Access sign_bit = lowering.constant(Type::Int16, bytes_of<std::int16_t>({INT16_MIN}));
  Step& step = add_elementwise_step(lowering);
  step.inputs[0].type = step.outputs[0].type = Type::Int16;
  step.inputs.push_back(sign_bit);
  step.parameters = [](Writer& writer) {
    return schema::CreateBinary(writer, BinaryFunction::Xor);
  };
}

void lower_node(Lowering& lowering, const op::Lookup& lookup) {
  add_elementwise_step(lowering).parameters = [entries = lookup.entries](Writer& writer) {
    const Span<const std::uint8_t> bytes = view_as<std::uint8_t>(entries);
    return schema::CreateLookup(writer, writer.CreateVector(bytes.data(), bytes.size()));
  };
}

void lower_node(Lowering& lowering, const op::Int8Binary& binary) {
  add_elementwise_step(lowering).parameters = [binary](Writer& writer) {
    const FixedPoint fixed = fixed_point(binary.output);
    const schema::Term a(binary.zero_points[0], binary.weights[0]);
    const schema::Term b(binary.zero_points[1], binary.weights[1]);
    return schema::CreateInt8Binary(writer, binary.function, &a, &b, fixed.multipliers.front(),
                                    &fixed.requantise);
  };
}

void lower_node(Lowering& lowering, const op::Int16Binary& binary) {
  add_elementwise_step(lowering).parameters = [binary](Writer& writer) {
    const FixedPoint fixed = fixed_point(binary.output);
    const schema::Term a(binary.zero_points[0], binary.weights[0]);
    const schema::Term b(binary.zero_points[1], binary.weights[1]);
    return schema::CreateInt16Binary(writer, binary.function, &a, &b, fixed.multipliers.front(),
                                     &fixed.requantise16);
  };
}

void lower_node(Lowering& lowering, const op::Int16Magnitude& magnitude) {
  add_elementwise_step(lowering).parameters = [magnitude](Writer& writer) {
    const FixedPoint fixed = fixed_point(magnitude.output);
    const schema::Term a(magnitude.zero_points[0], magnitude.weights[0]);
    const schema::Term b(magnitude.zero_points[1], magnitude.weights[1]);
    return schema::CreateInt16Magnitude(writer, &a, &b, magnitude.constant,
                                        fixed.multipliers.front(), &fixed.requantise16);
  };
}

void lower_node(Lowering& lowering, const op::Int16Rescale& rescale) {
  add_elementwise_step(lowering).parameters = [rescale](Writer& writer) {
    const FixedPoint fixed = fixed_point(rescale.output);
    return schema::CreateInt16Rescale(writer, rescale.weight, rescale.constant,
                                      fixed.multipliers.front(), &fixed.requantise16);
  };
}

void lower_node(Lowering& lowering, const op::Int16HardSwish& swish) {
  add_elementwise_step(lowering).parameters =
      [scaling = scaling_of(swish.zero_point, swish.output)](Writer& writer) {
        return schema::CreateInt16HardSwish(writer, &scaling);
      };
}

void lower_node(Lowering& lowering, const op::Int16Lookup& lookup) {
  add_elementwise_step(lowering).parameters = [lookup](Writer& writer) {
    return schema::CreateInt16LookupDirect(writer, static_cast<std::uint8_t>(lookup.segment_bits),
                                           &lookup.segments, &lookup.entries);
  };
}

}  // namespace ingot::compiler
