#include "compiler/lower/lower.hpp"

#include <algorithm>

#include "compiler/graph/state.hpp"
#include "compiler/lower/camera.hpp"
#include "compiler/lower/lowering.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {
namespace {

/// The rows in which an input outside the arena comes: those of a channels-last image, or else the
/// last axis.
Extent rows_of(const Shape& shape) {
  constexpr std::int64_t most_colours = 4;
  if (shape.size() == 4 && shape[3] <= most_colours) {
    return natural_extent(shape);
  }
  const std::int64_t length = shape.empty() ? 1 : shape.back();
  return {element_count(shape) / length, 1, length};
}

/// Whether convolutions are all that read the input, and do so by the rows in which it comes.
bool is_read_in_place(const Graph& graph, TensorId input) {
  const Shape& shape = graph[input].shape;
  const auto reads_rows = [&](const Node& node) {
    const auto uses = std::count(node.inputs.begin(), node.inputs.end(), input);
    if (uses == 0) {
      return true;
    }
    const auto* conv = node.as<op::Conv>();
    const auto* rounding = node.as<op::Quantise>();
    const bool is_planar = conv != nullptr ? conv->planar : rounding != nullptr && rounding->planar;
    const bool reads_image = conv != nullptr || is_planar || node.as<op::Int8Conv>() != nullptr;
    if (!reads_image || uses != 1 || node.inputs[0] != input || shape[0] != 1) {
      return false;
    }
    return rows_of(shape).height ==
           (is_planar ? shape[1] * shape[2] : natural_extent(shape).height);
  };
  return std::all_of(graph.nodes.begin(), graph.nodes.end(), reads_rows) &&
         std::none_of(graph.outputs.begin(), graph.outputs.end(),
                      [&](const Port& output) { return output.tensor == input; });
}

ProgramPort lower_input(Lowering& lowering, std::size_t index) {
  const Port& port = lowering.graph.inputs[index];
  const Shape& shape = lowering.shape(port.tensor);
  if (port.camera) {
    return lower_camera(lowering, index);
  }
  if (detail::in_arena(port.source)) {
    return {port, shape, lowering.access(port.tensor)};
  }
  if (port.source == Source::Rows) {
    const Access rows = lowering.access(port.tensor, natural_extent(shape));
    Step& step = lowering.add_step({}, {rows});
    step.name = port.name;
    step.parameters = [index](Writer& writer) { return schema::CreateReadRows(writer, index); };
    return {port, shape, rows};
  }
  const BufferId outside =
      lowering.program.add({schema::Space::External, 0, nullptr, static_cast<std::int64_t>(index)});
  if (is_read_in_place(lowering.graph, port.tensor)) {
    lowering.set_buffer(port.tensor, outside);
    return {port, shape, lowering.access(port.tensor, rows_of(shape))};
  }
  const Access inside = lowering.access(port.tensor, rows_of(shape));
  Access source = inside;
  source.buffer = outside;
  copy_pixels(lowering, source, inside);
  lowering.program.steps.back().name = port.name;
  return {port, shape, source};
}

/// An output must be in the arena, and apart from the inputs there, which the caller may write
/// while it still needs the output. State is about to be replaced.
ProgramPort lower_output(Lowering& lowering, const Port& port) {
  const Program& program = lowering.program;
  if (port.counted_axis >= 0 && lowering.graph[port.tensor].data != nullptr) {
    refuse("output {} has turned out constant, and so has lost its length", quote(port.name));
  }
  const Access place = lowering.access(port.tensor);
  const bool is_in_input =
      std::any_of(program.inputs.begin(), program.inputs.end(), [&](const ProgramPort& input) {
        return detail::in_arena(input.source) && input.access.buffer == place.buffer;
      });
  if (!is_in_input && program.buffers[place.buffer].space == schema::Space::Arena) {
    return {port, lowering.shape(port.tensor), place};
  }
  const Access own = lowering.temporary(place.type, place);
  if (place.bytes() != 0) {
    copy_pixels(lowering, place, own);
    lowering.program.steps.back().name = port.name;
  }
  return {port, lowering.shape(port.tensor), own};
}

/// What a plan stores of a state's first values: nothing if each byte is the zero point, or else
/// the shortest part that repeats.
std::shared_ptr<const Bytes> initial_pattern(const Graph& graph, const Port& state) {
  Bytes bytes = initial_values(graph, state).bytes;
  const auto zero = static_cast<std::byte>(state.quantisation.zero_point);
  if (std::all_of(bytes.begin(), bytes.end(), [&](std::byte byte) { return byte == zero; })) {
    return nullptr;
  }
  const auto size = static_cast<std::ptrdiff_t>(bytes.size());
  auto period = static_cast<std::ptrdiff_t>(size_of(graph[state.tensor].type));
  while (size % period != 0 || !std::equal(bytes.begin() + period, bytes.end(), bytes.begin())) {
    ++period;
  }
  bytes.erase(bytes.begin() + period, bytes.end());
  return std::make_shared<const Bytes>(std::move(bytes));
}

void add_scratch(Program& program) {
  for (Step& step : program.steps) {
    if (step.scratch_bytes != 0) {
      step.scratch = program.add(
          {schema::Space::Arena,
           round_up(step.scratch_bytes, program.scratch_alignment()) * program.threads});
    }
  }
}

Program lower_graph(const Graph& graph, const LowerOptions& options, ConstantPool& constants) {
  Lowering lowering(graph, options, constants);
  Program& program = lowering.program;
  for (std::size_t index = 0; index < graph.inputs.size(); ++index) {
    ProgramPort& input = program.inputs.emplace_back(lower_input(lowering, index));
    input.is_preserved = input.source != Source::State;
    if (input.source == Source::State) {
      input.initial = initial_pattern(graph, input);
    }
  }
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    lowering.start_node(index);
    std::visit([&](const auto& op) { lower_node(lowering, op); }, graph.nodes[index].op);
  }
  lowering.start_node(graph.nodes.size());
  for (const Port& output : graph.outputs) {
    program.outputs.push_back(lower_output(lowering, output));
  }
  for (const ProgramPort& input : program.inputs) {
    if (input.source == Source::State && input.access.bytes() != 0) {
      Access next = input.access;
      next.buffer = program.outputs[input.fed_by].access.buffer;
      next.origin = program.outputs[input.fed_by].access.origin;
      copy_pixels(lowering, next, input.access);
      program.steps.back().name = input.name;
    }
  }
  program.outputs.erase(std::remove_if(program.outputs.begin(), program.outputs.end(),
                                       [](const Port& output) { return output.is_own_state; }),
                        program.outputs.end());
  add_scratch(program);
  return std::move(program);
}

}  // namespace

Candidates lower(const Graph& graph, const Target& target, const Options& options) {
  ConstantPool constants;
  const auto lowered = [&](bool is_frugal) {
    return lower_graph(
        graph, {target, is_frugal, options.optimise, static_cast<std::int64_t>(options.threads)},
        constants);
  };
  Candidates candidates{lowered(options.optimise && options.goal == Goal::memory)};
  if (options.optimise && options.goal == Goal::speed && options.arena_limit) {
    candidates.frugal = lowered(true);
  }
  return candidates;
}

}  // namespace ingot::compiler
