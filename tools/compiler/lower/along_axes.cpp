// Lowers the primitives that work along an axis.

#include "compiler/graph/fixed_point.hpp"
#include "compiler/lower/lowering.hpp"
#include "ingot/detail/format/softmax.hpp"

namespace ingot::compiler {
namespace {

/// Every operand in its natural extent.
Step& add_step_over_channels(Lowering& lowering) {
  std::vector<Access> inputs;
  std::vector<Access> outputs;
  for (const TensorId id : lowering.node().inputs) {
    inputs.push_back(lowering.access(id));
  }
  for (const TensorId id : lowering.node().outputs) {
    outputs.push_back(lowering.access(id));
  }
  return lowering.add_step(inputs, outputs);
}

void add_reduction(Lowering& lowering, Reduction reduction, int first, int last, bool cumulative) {
  Step& step = lowering.add_step({lowering.around(lowering.input(), first, last)},
                                 {lowering.around(lowering.output(), first, last)});
  if (step.inputs[0].type == Type::Float64) {
    step.parameters = [=](Writer& writer) {
      return schema::CreateFloat64Reduce(writer, reduction, cumulative);
    };
  } else {
    step.parameters = [=](Writer& writer) {
      return schema::CreateReduce(writer, reduction, cumulative);
    };
  }
}

struct Indexing {
  Access data;
  Access indices;
  Extent picked;
};

Indexing indexing_of(Lowering& lowering, int axis, bool elements) {
  const Access data = lowering.around(lowering.input(), axis, axis + 1);
  const TensorId id = lowering.input(1);
  const Access indices = elements ? lowering.around(id, axis, axis + 1)
                                  : lowering.around(id, 0, lowering.shape(id).size());
  return {data, indices, {data.height, indices.width, data.channels}};
}

}  // namespace

void lower_node(Lowering& lowering, const op::Reduce& reduce) {
  if (!is_global_average(lowering.graph, lowering.node())) {
    add_reduction(lowering, reduce.reduction, reduce.first, reduce.last, false);
    return;
  }
  Step& step = add_step_over_channels(lowering);
  step.parameters = [](Writer& writer) { return schema::CreateGlobalAverage(writer); };
}

void lower_node(Lowering& lowering, const op::Cumulate& cumulate) {
  add_reduction(lowering, cumulate.reduction, cumulate.axis, cumulate.axis + 1, true);
}

void lower_node(Lowering& lowering, const op::Softmax& softmax) {
  Step& step = add_step_over_channels(lowering);
  step.works_in_place = true;
  step.parameters = [softmax](Writer& writer) {
    return schema::CreateSoftmax(writer, softmax.log);
  };
}

void lower_node(Lowering& lowering, const op::Int8Softmax& softmax) {
  Step& step = add_step_over_channels(lowering);
  step.works_in_place = true;
  // A table is quicker, but would be much of a tiny plan.
  constexpr std::int64_t few_elements = 32;
  const bool has_table = step.outputs.front().bytes() > few_elements || !lowering.program.is_tiny();
  std::vector<std::uint32_t> exponentials;
  for (std::uint32_t below = 0; has_table && below <= UINT8_MAX; ++below) {
    if (const std::uint32_t weight = detail::softmax_weight(softmax.ratio, below); weight != 0) {
      exponentials.resize(below + 1);
      exponentials[below] = weight;
    }
  }
  step.least_version = has_table ? 1 : 6;
  step.parameters = [=](Writer& writer) {
    const auto unit = static_cast<std::uint64_t>(0x1p40 / softmax.to.scale);
    return schema::CreateInt8SoftmaxDirect(writer, &exponentials, unit,
                                           static_cast<std::int8_t>(softmax.to.zero_point),
                                           has_table ? 0 : softmax.ratio);
  };
}

void lower_node(Lowering& lowering, const op::Int16Softmax& softmax) {
  Step& step = add_step_over_channels(lowering);
  step.works_in_place = true;
  step.parameters = [softmax](Writer& writer) {
    const Requantisation& output = softmax.output;
    return schema::CreateInt16SoftmaxDirect(
        writer, static_cast<std::uint8_t>(softmax.fine_bits), &softmax.coarse, &softmax.fine,
        static_cast<std::uint64_t>(0x1p40 * output.factors.front()),
        static_cast<std::int16_t>(output.zero_point), static_cast<std::int16_t>(output.min),
        static_cast<std::int16_t>(output.max));
  };
}

void lower_node(Lowering& lowering, const op::Normalise& normalise) {
  add_step_over_channels(lowering).parameters = [normalise](Writer& writer) {
    return schema::CreateNormalise(writer, normalise.epsilon, normalise.centre);
  };
}

void lower_node(Lowering& lowering, const op::Int16Normalise& normalise) {
  constexpr double cycles_per_pixel = 100;
  constexpr double cycles_per_channel = 10;
  Step& step = add_step_over_channels(lowering);
  const Access& output = step.outputs[0];
  const double row_cycles =
      static_cast<double>(output.width) *
      (cycles_per_pixel + cycles_per_channel * static_cast<double>(output.channels));
  step.cycles = [row_cycles](std::int64_t rows) {
    return call_cycles + row_cycles * static_cast<double>(rows);
  };
  step.parameters = [normalise](Writer& writer) {
    const FixedPoint fixed = fixed_point(normalise.output);
    return schema::CreateInt16Normalise(
        writer, normalise.centre, static_cast<std::int16_t>(normalise.zero_point),
        static_cast<std::uint8_t>(normalise.fraction_bits), normalise.epsilon,
        fixed.multipliers.front(), &fixed.requantise16);
  };
}

void lower_node(Lowering& lowering, const op::TopK& top) {
  Step& step = add_step_over_channels(lowering);
  step.scratch_bytes = top.k * std::int64_t{sizeof(std::uint32_t)};
  step.parameters = [top](Writer& writer) { return schema::CreateTopK(writer, top.largest); };
}

void lower_node(Lowering& lowering, const op::Gather& gather) {
  const auto [data, indices, picked] = indexing_of(lowering, gather.axis, gather.elements);
  lowering.add_step({data, indices}, {lowering.access(lowering.output(), picked)}).parameters =
      [](Writer& writer) { return schema::CreateGather(writer); };
}

void lower_node(Lowering& lowering, const op::Scatter& scatter) {
  const auto [data, indices, picked] = indexing_of(lowering, scatter.axis, scatter.elements);
  Step& step = lowering.add_step({data, indices, lowering.access(lowering.input(2), picked)},
                                 {lowering.access(lowering.output(), data)});
  if (!scatter.combine && (data.type == Type::Int8 || data.type == Type::Int16)) {
    step.parameters = [](Writer& writer) { return schema::CreateOverwrite(writer); };
    return;
  }
  if (scatter.combine && data.type == Type::Float64) {
    step.parameters = [scatter](Writer& writer) {
      return schema::CreateFloat64Scatter(writer, scatter.function);
    };
    return;
  }
  step.parameters = [scatter](Writer& writer) {
    return schema::CreateScatter(writer, scatter.combine, scatter.function);
  };
}

}  // namespace ingot::compiler
