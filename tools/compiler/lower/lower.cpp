#include "compiler/lower/lower.hpp"

#include <algorithm>

#include "compiler/graph/state.hpp"
#include "compiler/lower/camera.hpp"
#include "compiler/lower/dense_by_rows.hpp"
#include "compiler/lower/results.hpp"
#include "compiler/lower/shrink_recurrences.hpp"
#include "compiler/program/regions.hpp"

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
  FusedMoves moves(lowering);
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    lowering.start_node(index);
    if (!moves.lower_node()) {
      std::visit([&](const auto& op) { lower_node(lowering, op); }, graph.nodes[index].op);
    }
  }
  lowering.start_node(graph.nodes.size());
  lower_results(lowering, moves);
  add_scratch(program);
  return std::move(program);
}

Graph shrunk(Graph graph) {
  shrink_recurrences(graph);
  find_flattened_images(graph);
  return graph;
}

}  // namespace

Candidates lower(const Graph& graph, const Target& target, const Options& options) {
  ConstantPool constants;
  const auto lowered = [&](bool is_frugal) {
    Program program = lower_graph(
        is_frugal ? shrunk(graph) : graph,
        {target, is_frugal, options.optimise, static_cast<std::int64_t>(options.threads)},
        constants);
    program.regions = regions_of(options);
    program.keeps_state_apart = options.state_apart;
    program.staging_bytes = options.staging_bytes;
    return program;
  };
  Candidates candidates{lowered(options.optimise && options.goal == Goal::memory)};
  if (options.optimise && options.goal == Goal::speed && options.limits_ram()) {
    candidates.frugal = lowered(true);
  }
  return candidates;
}

}  // namespace ingot::compiler
