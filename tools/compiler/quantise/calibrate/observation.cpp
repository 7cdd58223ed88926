#include "compiler/quantise/calibrate/observation.hpp"

#include <cmath>

#include "compiler/graph/builder.hpp"

namespace ingot::compiler {

void Observation::add(const Observation& other) {
  range.add(other.range);
  count += other.count;
  nonzero += other.nonzero;
  sum += other.sum;
  sum_of_squares += other.sum_of_squares;
}

void Observation::multiply(double gain) {
  range = {range.low * gain, range.high * gain};
  sum *= gain;
  sum_of_squares *= gain * gain;
}

std::vector<TensorId> watched_tensors(const Graph& graph) {
  std::vector<bool> is_watched(graph.tensors.size());
  for (const Node& node : graph.nodes) {
    for (const auto* ids : {&node.inputs, &node.outputs}) {
      for (const TensorId id : *ids) {
        is_watched[id] =
            is_watched[id] || graph[id].type == Type::Float32 || node.as<op::Conv>() != nullptr;
      }
    }
  }
  for (const Port& input : graph.inputs) {
    is_watched[input.tensor] =
        is_watched[input.tensor] || graph[input.tensor].type == Type::Float32;
  }
  for (TensorId id = 0; id < is_watched.size(); ++id) {
    is_watched[id] = is_watched[id] && graph[id].data == nullptr;
  }
  for (const Port& output : graph.outputs) {
    is_watched[output.tensor] =
        is_watched[output.tensor] || graph[output.tensor].type == Type::Float32;
  }
  std::vector<TensorId> watched;
  for (TensorId id = 0; id < is_watched.size(); ++id) {
    if (is_watched[id] && graph[id].count() != 0) {
      watched.push_back(id);
    }
  }
  return watched;
}

std::vector<float> floats_of(const Array& array) {
  if (array.type == Type::Float32) {
    const Span<const float> values = view_as<float>(array.bytes);
    return {values.begin(), values.end()};
  }
  Graph graph;
  return Builder(graph).constant(array).floats();
}

void observe(const Array& values, Channels& channels) {
  channels.resize(values.shape.empty() ? 1 : values.shape.back());
  const std::vector<float> floats = floats_of(values);
  for (std::size_t pixel = 0; pixel < floats.size(); pixel += channels.size()) {
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
      if (const double value = floats[pixel + channel]; std::isfinite(value)) {
        channels[channel].add(value);
      }
    }
  }
}

Observation pooled(const Channels& channels) {
  Observation all;
  for (const Observation& channel : channels) {
    all.add(channel);
  }
  return all;
}

}  // namespace ingot::compiler
