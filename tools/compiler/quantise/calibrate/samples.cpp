#include "compiler/quantise/calibrate/samples.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/evaluate.hpp"
#include "compiler/graph/expressions.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {

SampleSource::SampleSource(const Graph& graph, const Calibration& calibration)
    : calibration_(calibration) {
  for (const Port& port : graph.inputs) {
    if (port.source != Source::State) {
      inputs_.push_back({port.name, graph[port.tensor].type, graph[port.tensor].shape});
    }
  }
  samples_ = calibration.open(inputs_);
  if (samples_.count == 0) {
    refuse("--int8: there are no samples to calibrate on");
  }
}

std::size_t SampleSource::compared() const {
  constexpr std::size_t most = 16;
  return std::min(count(), most);
}

std::vector<Array> SampleSource::load(std::size_t sample) const {
  std::vector<Array> arrays;
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    const Calibration::Input& input = inputs_[index];
    auto [origin, array] = samples_.load(sample, index);
    if (array.type == Type::Float64 && input.type == Type::Float32) {
      array = Array::of(array.shape, floats_of(array));
    }
    const bool lacks_batch = !input.shape.empty() && input.shape[0] == 1 &&
                             array.shape == Shape(input.shape.begin() + 1, input.shape.end());
    if (array.type != input.type || (array.shape != input.shape && !lacks_batch)) {
      refuse("--int8: {}: input {} is {} {}, but got {} {}", origin, quote(input.name),
             name_of(input.type), to_string(input.shape), name_of(array.type),
             to_string(array.shape));
    }
    const std::vector<float> values = floats_of(array);
    if (!std::all_of(values.begin(), values.end(), [](float x) { return std::isfinite(x); })) {
      refuse("--int8: {}: it holds a NaN or an infinity", origin);
    }
    arrays.push_back(std::move(array));
  }
  return arrays;
}

void SampleSource::run(Graph graph, const std::vector<TensorId>& watched, std::size_t samples,
                       const std::function<void(std::vector<Array>)>& take) {
  const std::vector<Port> ports = graph.inputs;
  std::vector<Array> inputs;
  for (Port& port : graph.inputs) {
    port.source = Source::Arena;
    const Tensor& tensor = graph[port.tensor];
    inputs.push_back({tensor.type, tensor.shape, Bytes(tensor.bytes())});
  }
  for (const TensorId id : watched) {
    graph.outputs.push_back({"", id});
  }
  const Evaluator evaluator(graph);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    std::vector<Array> fed = load(sample);
    for (std::size_t index = 0, next = 0; index < ports.size(); ++index) {
      if (ports[index].source != Source::State) {
        inputs[index] = as_type(std::move(fed[next++]), inputs[index].type, ports[index]);
      }
    }
    std::vector<Array> outputs = evaluator.run(inputs);
    for (std::size_t index = 0; index < ports.size(); ++index) {
      if (ports[index].source == Source::State) {
        inputs[index] = outputs[ports[index].fed_by];
      }
    }
    take(std::move(outputs));
    if (calibration_.progress) {
      calibration_.progress("calibrating", ++runs_, count() + compared());
    }
  }
}

std::vector<float> floats_of(const Array& array) {
  Graph graph;
  return Builder(graph).constant(array).floats();
}

Array as_type(Array array, Type type, const Port& port) {
  if (array.type == type) {
    return array;
  }
  Graph graph;
  Builder builder(graph);
  const Value x = builder.input("", array.type, array.shape);
  builder.output(
      "", type == Type::Int8 ? quantise(x, port.quantisation) : dequantise(x, port.quantisation));
  return Evaluator(graph).run({std::move(array)}).front();
}

}  // namespace ingot::compiler
