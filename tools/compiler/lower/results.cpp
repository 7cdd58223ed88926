#include "compiler/lower/results.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/lower/update_state.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {
namespace {

ProgramPort copied_output(Lowering& lowering, const Port& port, const Access& place) {
  const Access own = lowering.temporary(place.type, place);
  if (place.bytes() != 0) {
    copy_pixels(lowering, place, own);
    lowering.program.steps.back().name = port.name;
  }
  return {port, lowering.shape(port.tensor), own};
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
  return copied_output(lowering, port, place);
}

}  // namespace

void lower_results(Lowering& lowering, FusedMoves& moves) {
  const Graph& graph = lowering.graph;
  Program& program = lowering.program;
  std::vector<Update> updates;
  std::map<std::size_t, Access> states_by_output;
  for (std::size_t index = 0; index < graph.inputs.size(); ++index) {
    const Port& state = graph.inputs[index];
    if (state.source != Source::State || graph[state.tensor].count() == 0) {
      continue;
    }
    states_by_output.emplace(state.fed_by, program.inputs[index].access);
    const Pieces next = moves.pieces_of(graph.outputs[state.fed_by].tensor);
    Walk whole = lowering.walk(state.tensor);
    whole.strides = strides_of(next.shape);
    for (const Piece& piece : next.all) {
      updates.push_back({index, piece.shape, piece.from, Pieces::place(piece, whole)});
    }
  }

  // The outputs that are taken from their states, once those are updated.
  std::vector<std::size_t> late;
  for (std::size_t index = 0; index < graph.outputs.size(); ++index) {
    const Port& port = graph.outputs[index];
    if (port.is_own_state) {
      continue;
    }
    const auto state = states_by_output.find(index);
    if (state != states_by_output.end() &&
        (lowering.options.is_frugal || moves.is_fused(port.tensor))) {
      late.push_back(program.outputs.size());
      program.outputs.push_back({port, lowering.shape(port.tensor), state->second});
    } else {
      program.outputs.push_back(lower_output(lowering, port));
    }
  }
  update_states(lowering, std::move(updates));
  if (!lowering.options.is_frugal) {
    for (const std::size_t index : late) {
      ProgramPort& output = program.outputs[index];
      output = copied_output(lowering, output, output.access);
    }
  }
}

}  // namespace ingot::compiler
