#include <numeric>

#include "compiler/graph/expressions.hpp"
#include "compiler/quantise/passes.hpp"

namespace ingot::compiler {

void describe_quantised_ports(Graph& graph) {
  // Reshapes, transpositions and changes of sign keep what integers mean, so they share an origin.
  std::vector<TensorId> origins(graph.tensors.size());
  std::iota(origins.begin(), origins.end(), 0);
  std::vector<Quantisation> meanings(graph.tensors.size());
  for (const Node& node : graph.nodes) {
    if (node.as<op::Reshape>() != nullptr || node.as<op::Transpose>() != nullptr ||
        is_sign_flip(node)) {
      origins[node.outputs[0]] = origins[node.inputs[0]];
    } else if (const auto* rounding = node.as<op::Quantise>()) {
      meanings[node.outputs[0]] = rounding->to;
    } else if (const auto* reading = node.as<op::Dequantise>()) {
      Quantisation& meaning = meanings[origins[node.inputs[0]]];
      meaning = meaning.scale == 0 ? reading->from : meaning;
    }
  }
  for (auto* ports : {&graph.inputs, &graph.outputs}) {
    for (Port& port : *ports) {
      // A frame takes bytes whatever they mean, and a file may have described a port itself.
      if (port.is_frame || port.quantisation.scale != 0) {
        continue;
      }
      port.quantisation = meanings[origins[port.tensor]];
      if (port.quantisation.scale != 0) {
        port.quantisation.zero_point += unsigned_offset(graph[port.tensor].type);
      }
    }
  }
}

}  // namespace ingot::compiler
