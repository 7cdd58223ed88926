#include "compiler/compile.hpp"

#include "compiler/arena/place.hpp"
#include "compiler/float16/use_float16.hpp"
#include "compiler/graph/state.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/ports.hpp"
#include "compiler/quantise/calibrate/calibrate.hpp"
#include "compiler/quantise/passes.hpp"
#include "compiler/schedule/schedule.hpp"
#include "compiler/stream/stream.hpp"
#include "compiler/write/write_plan.hpp"
#include "ingot/detail/catalogue/work.hpp"
#include "ingot/detail/format/ports.hpp"

namespace ingot::compiler {
namespace {

bool becomes_integer(const Graph& graph, const Options& options) {
  if (options.int8_io && options.int16_io) {
    refuse("--int8-io and --int16-io exclude each other");
  }
  if (!options.int8 && !options.port_type()) {
    return options.optimise && is_quantised(graph);
  }
  if (options.int8 && is_quantised(graph)) {
    refuse("--int8: the model is quantised already\n  try: leaving the option out");
  }
  if (!options.int8 && !is_quantised(graph)) {
    refuse("--{}-io: the model is not quantised\n  try: --int8 DIR", name_of(*options.port_type()));
  }
  return true;
}

CalibrationReport quantise_graph(Graph& graph, const Options& options) {
  if (options.int8) {
    return calibrate(graph, taking_hops(*options.int8, options.streams), options.port_type());
  }
  if (options.port_type()) {
    quantise_ports(graph, *options.port_type());
  }
  make_integer(graph);
  return {};
}

void require_slices_within(const AlignedBytes& bytes, std::int64_t work) {
  const detail::schema::Plan& plan = *detail::schema::GetSizePrefixedPlan(bytes.data());
  if (const std::int64_t least = catalogue::least_slice(plan); least > work) {
    const detail::schema::Step& step = *plan.steps()->Get(catalogue::coarsest_step(plan));
    refuse("--slice-work: {} {} cannot pause more often than every {}\n  try: --slice-work {}",
           EnumNameOp(step.op_type()), quote(detail::text_of(step.name())), least, least);
  }
}

}  // namespace

Compiled compile_graph(Graph graph, const Options& options) {
  const Target& target = find_target(options.target);
  if (options.threads == 0 || options.threads > detail::max_threads) {
    refuse("--threads must be from 1 to {}", detail::max_threads);
  }
  if (options.float16) {
    require_float16(graph, target, options);
  }
  shape_ports(graph, options);
  check_streams(graph, options.streams);
  remove_dead_nodes(graph);
  describe_quantised_ports(graph);

  // Integer ports ask for a plan without floats.
  if (options.optimise && !options.port_type()) {
    recognise_transforms(graph);
  }
  CalibrationReport report;
  if (becomes_integer(graph, options)) {
    // What is merged for one target's vectors would round differently from what another keeps
    // apart.
    optimise(graph, find_target("portable"));
    report = quantise_graph(graph, options);
  } else if (options.optimise) {
    optimise(graph, target, options.float16 ? Type::Float16 : Type::Float32);
  }
  if (options.optimise && options.removes_channels) {
    remove_channels(graph);
  }
  if (!options.streams.empty()) {
    stream(graph, options.streams);
  }
  if (options.float16) {
    use_float16(graph, target);
  }
  list_own_states_last(graph);
  split_layers(graph, options);

  Candidates candidates = lower(graph, target, options);
  graph.tensors.clear();  // The weights are packed now, and writing the plan needs the room.
  Program program = schedule(std::move(candidates), options, arena_size);
  place(program);
  AlignedBytes plan = write_plan(std::move(program), report);
  if (options.slice_work) {
    require_slices_within(plan, *options.slice_work);
  }
  return {std::move(plan), graph.notes, report};
}

}  // namespace ingot::compiler
