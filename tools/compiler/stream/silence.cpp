#include "compiler/stream/silence.hpp"

#include <cstddef>
#include <utility>

#include "compiler/evaluate.hpp"
#include "compiler/graph/state.hpp"

namespace ingot::compiler::streaming {

std::map<TensorId, Array> values_in_silence(Graph graph, const std::vector<TensorId>& tensors) {
  std::vector<Array> zeros;
  for (Port& input : graph.inputs) {
    input.source = Source::Arena;
    input.camera.reset();
    zeros.push_back(initial_values(graph, input));
  }
  graph.outputs.clear();
  for (const TensorId id : tensors) {
    graph.outputs.push_back({"", id});
  }
  remove_dead_nodes(graph);
  std::vector<Array> arrays = tensors.empty() ? std::vector<Array>() : Evaluator(graph).run(zeros);
  std::map<TensorId, Array> values;
  for (std::size_t index = 0; index < tensors.size(); ++index) {
    values.emplace(tensors[index], std::move(arrays[index]));
  }
  return values;
}

}  // namespace ingot::compiler::streaming
