#include "compiler/graph/state.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "ingot/detail/base/elements.hpp"

namespace ingot::compiler {

Array initial_values(const Graph& graph, const Port& state) {
  const Tensor& tensor = graph[state.tensor];
  if (state.initial != nullptr) {
    return {tensor.type, tensor.shape, *state.initial};
  }
  Bytes bytes(tensor.bytes());
  const std::int32_t zero = state.quantisation.zero_point;
  for (std::size_t at = 0; zero != 0 && at < bytes.size(); at += size_of(tensor.type)) {
    detail::write_real(&bytes[at], tensor.type, zero);
  }
  return {tensor.type, tensor.shape, std::move(bytes)};
}

std::vector<bool> find_state_outputs(const Graph& graph) {
  std::vector<bool> feeds_state(graph.outputs.size());
  for (const Port& input : graph.inputs) {
    if (input.source == Source::State) {
      feeds_state[input.fed_by] = true;
    }
  }
  return feeds_state;
}

void list_own_states_last(Graph& graph) {
  const auto is_ordinary = [](const Port& port) { return !port.is_own_state; };
  std::vector<std::size_t> places;
  std::size_t ordinary = 0;
  auto own = static_cast<std::size_t>(
      std::count_if(graph.outputs.begin(), graph.outputs.end(), is_ordinary));
  for (const Port& output : graph.outputs) {
    places.push_back(output.is_own_state ? own++ : ordinary++);
  }
  std::stable_partition(graph.outputs.begin(), graph.outputs.end(), is_ordinary);
  std::stable_partition(graph.inputs.begin(), graph.inputs.end(), is_ordinary);

  std::map<std::string, std::size_t> uses;
  for (Port& input : graph.inputs) {
    if (input.source == Source::State) {
      input.fed_by = places[input.fed_by];
    }
    const std::string wanted = input.name;
    while (input.is_own_state && uses.count(input.name) != 0) {
      input.name = wanted + "_" + std::to_string(++uses[wanted]);
    }
    uses.emplace(input.name, 1);
  }
}

}  // namespace ingot::compiler
