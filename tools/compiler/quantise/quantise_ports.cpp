#include <algorithm>
#include <utility>

#include "compiler/graph/expressions.hpp"
#include "compiler/quantise/passes.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {
namespace {

/// Takes the meaning that the graph gives the port's values. False if the port stays as it is.
bool find_meaning(Graph& graph, Port& port, Type type, const char* role) {
  Quantisation meaning;
  for (const Node& node : graph.nodes) {
    if (node.as<op::Quantise>() != nullptr && node.inputs[0] == port.tensor) {
      meaning = node.as<op::Quantise>()->to;
    } else if (node.as<op::Dequantise>() != nullptr && node.outputs[0] == port.tensor) {
      meaning = node.as<op::Dequantise>()->from;
    }
  }
  if (meaning.scale == 0 || meaning.type != type) {
    graph.notes.push_back(fmt::format(
        "--{}-io: {} {} stays float, as the model {}", name_of(type), role, quote(port.name),
        meaning.scale == 0 ? "gives it no scale"
                           : fmt::format("rounds it to {}", name_of(meaning.type))));
    return false;
  }
  port.quantisation = meaning;
  return true;
}

void quantise_input(Graph& graph, Port& input) {
  graph.tensors.push_back({input.quantisation.type, graph[input.tensor].shape});
  const TensorId real = std::exchange(input.tensor, graph.tensors.size() - 1);
  graph.nodes.push_front({op::Dequantise{input.quantisation}, {input.tensor}, {real}, input.name});
}

}  // namespace

bool may_become_integer(const Graph& graph, const Port& port) {
  const auto is_state = [&](const Port& input) {
    return input.source == Source::State &&
           (&input == &port || &graph.outputs[input.fed_by] == &port);
  };
  return graph[port.tensor].type == Type::Float32 && graph[port.tensor].count() != 0 &&
         port.counted_axis < 0 && std::none_of(graph.inputs.begin(), graph.inputs.end(), is_state);
}

void quantise_ports(Graph& graph, Type type) {
  move_conversions(graph);
  for (Port& input : graph.inputs) {
    if (may_become_integer(graph, input) && find_meaning(graph, input, type, "input")) {
      quantise_input(graph, input);
    }
  }
  Builder builder(graph);
  for (Port& output : graph.outputs) {
    if (may_become_integer(graph, output) && find_meaning(graph, output, type, "output")) {
      builder.set_name(output.name);
      output.tensor = quantise(builder.value(output.tensor), output.quantisation).id();
    }
  }
}

}  // namespace ingot::compiler
