// Lowers the primitives for lengths that depend on the data.

#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {
namespace {

/// A counted tensor as one row, with a pixel for each of its own. A count is one pixel.
Access along_width(Lowering& lowering, TensorId id) {
  return lowering.around(id, 0, lowering.shape(id).empty() ? 0 : 1);
}

Step& add_step_along_width(Lowering& lowering) {
  std::vector<Access> inputs;
  std::vector<Access> outputs;
  for (const TensorId id : lowering.node().inputs) {
    inputs.push_back(along_width(lowering, id));
  }
  for (const TensorId id : lowering.node().outputs) {
    outputs.push_back(along_width(lowering, id));
  }
  return lowering.add_step(inputs, outputs);
}

/// A step's own count lies in the arena, even if it is constant.
Access count_in_arena(Lowering& lowering, TensorId id) {
  const Access count = lowering.access(id);
  if (lowering.graph[id].data == nullptr) {
    return count;
  }
  const Access stored = lowering.temporary(count.type, count);
  copy_pixels(lowering, count, stored);
  return stored;
}

void count_rows(Step& step, const Access& count, std::int64_t bound) {
  step.inputs.push_back(count);
  step.bound = bound;
  step.least_version = 5;
}

}  // namespace

void lower_node(Lowering& lowering, const op::Length& length) {
  add_step_along_width(lowering).parameters = [length](Writer& writer) {
    return schema::CreateLength(writer, length.bound, length.check);
  };
}

void lower_node(Lowering& lowering, const op::NonZero& /*found*/) {
  Step& step = add_step_along_width(lowering);
  step.outputs[0] = lowering.access(lowering.output());
  step.parameters = [](Writer& writer) { return schema::CreateNonZero(writer); };
}

void lower_node(Lowering& lowering, const op::NonMaxSuppression& kept) {
  Step& step = add_step_along_width(lowering);
  for (const std::size_t index : {0, 1}) {
    step.inputs[index] = lowering.around(lowering.input(index), 1, 2);
  }
  const Access& boxes = step.inputs[0];
  step.scratch_bytes =
      (kept.boxes_first ? boxes.height : boxes.width) * std::int64_t{sizeof(std::uint32_t)};
  step.parameters = [kept](Writer& writer) {
    return schema::CreateNonMaxSuppression(writer, kept.centred, kept.boxes_first);
  };
}

void lower_node(Lowering& lowering, const op::CountedGather& /*gather*/) {
  const Access data = along_width(lowering, lowering.input(0));
  const Access indices =
      lowering.around(lowering.input(1), 1, lowering.shape(lowering.input(1)).size());
  const Access rows = lowering.access(lowering.input(2));
  const Access count = count_in_arena(lowering, lowering.input(3));
  Step& step = lowering.add_step(
      {data, indices, rows},
      {lowering.access(lowering.output(), {indices.height, indices.width, data.channels})});
  step.parameters = [](Writer& writer) { return schema::CreateCountedGather(writer); };
  count_rows(step, count, indices.height);
}

void lower_node(Lowering& lowering, const op::CountedScatter& scatter) {
  add_step_along_width(lowering).parameters = [scatter](Writer& writer) {
    return schema::CreateCountedScatter(writer, scatter.combine, scatter.function);
  };
}

void lower_node(Lowering& lowering, const op::CountedConcat& /*concat*/) {
  add_step_along_width(lowering).parameters = [](Writer& writer) {
    return schema::CreateCountedConcat(writer);
  };
}

void lower_node(Lowering& lowering, const op::CountedReduce& reduce) {
  add_step_along_width(lowering).parameters = [reduce](Writer& writer) {
    return schema::CreateCountedReduce(writer, reduce.reduction, reduce.cumulative);
  };
}

void lower_node(Lowering& lowering, const op::CountedTopK& top) {
  Step& step = add_step_along_width(lowering);
  step.inputs[0] = lowering.around(lowering.input(), top.axis, top.axis + 1);
  step.outputs[0] = lowering.around(lowering.output(), top.axis, top.axis + 1);
  step.scratch_bytes = top.bound * std::int64_t{sizeof(std::uint32_t)};
  step.parameters = [top](Writer& writer) {
    return schema::CreateCountedTopK(writer, top.largest);
  };
}

void lower_node(Lowering& lowering, const op::Compact& compact) {
  Step& step = add_step_along_width(lowering);
  step.inputs[0] = lowering.around(lowering.input(), 1, compact.axis + 1);
  step.outputs[0] = lowering.around(lowering.output(), compact.axis, compact.axis + 1);
  if (!compact.is_port) {
    step.parameters = [](Writer& writer) { return schema::CreateCompact(writer); };
    return;
  }
  // In the same buffer, the true shape lives as long as the values.
  const Shape& bounds = lowering.shape(lowering.output());
  const auto rank = static_cast<std::int64_t>(bounds.size());
  const Access values = step.outputs[0];
  const Access sizes{
      {1, 1, rank}, values.buffer, Type::UInt32, ProgramPort::true_shape_offset(values.bytes()), 0,
      rank};
  lowering.program.buffers[values.buffer].bytes = sizes.end();
  step.outputs.push_back(sizes);
  step.parameters = [shape = std::vector<std::uint32_t>(bounds.begin(), bounds.end()),
                     axis = compact.axis](Writer& writer) {
    return schema::CreateCompactDirect(writer, &shape, axis);
  };
}

void lower_node(Lowering& lowering, const op::EachRow& each) {
  Node inner = lowering.node();
  const Access count = count_in_arena(lowering, inner.inputs.back());
  const std::int64_t bound = lowering.shape(inner.outputs[0]).front();
  inner.inputs.pop_back();
  inner.op = std::visit([](const auto& op) { return Op(op); }, each.op);
  std::vector<Step>& steps = lowering.program.steps;
  std::size_t index = steps.size();
  lowering.each_row = {std::move(inner), count};
  std::visit([&](const auto& op) { lower_node(lowering, op); }, each.op);
  lowering.each_row.reset();
  for (; index < steps.size(); ++index) {
    if (steps[index].sweep() == Sweep::output_rows && steps[index].rows() % bound == 0) {
      count_rows(steps[index], count, bound);
    }
  }
}

}  // namespace ingot::compiler
