#include "compiler/quantise/calibrate/calibrate.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/quantise/calibrate/stages.hpp"
#include "compiler/quantise/passes.hpp"

namespace ingot::compiler {
namespace {

void check_names(const Graph& graph, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::none_of(graph.nodes.begin(), graph.nodes.end(),
                     [&](const Node& node) { return node.name == name; })) {
      refuse(
          "--keep-float: no layer is named {}; one that is folded into another takes that one's "
          "name\n  try: a name from `ingot inspect` of the float plan",
          quote(name));
    }
  }
}

/// Those that are Float32 or that a convolution reads.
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
  std::vector<TensorId> watched;
  for (TensorId id = 0; id < is_watched.size(); ++id) {
    if (is_watched[id] && graph[id].data == nullptr && graph[id].count() != 0) {
      watched.push_back(id);
    }
  }
  return watched;
}

/// Blank samples would give a plan that saturates on any real input.
void check_variety(const Graph& graph, const Observations& seen) {
  const auto is_blank = [&](const Port& input) {
    const Observation all = pooled(seen[input.tensor]);
    return input.source == Source::State || (all.count != 0 && all.low == all.high);
  };
  if (std::all_of(graph.inputs.begin(), graph.inputs.end(), is_blank)) {
    refuse(
        "--int8: every input is zero in every sample, which gives no ranges\n  try: samples like "
        "the inputs that the model will meet");
  }
}

}  // namespace

Calibrator::Calibrator(Graph& graph, const Calibration& calibration, bool has_int8_ports)
    : samples_(graph, calibration) {
  check_names(graph, calibration.keep_float);
  split_convolutions(graph, calibration.keep_float);
  const std::vector<TensorId> watched = watched_tensors(graph);
  Observations seen(graph.tensors.size());
  samples_.run(graph, watched, samples_.count(), [&](std::vector<Array> arrays) {
    for (std::size_t index = 0; index < watched.size(); ++index) {
      observe(arrays[graph.outputs.size() + index], seen[watched[index]]);
    }
    if (expected_.size() < samples_.compared()) {
      arrays.resize(graph.outputs.size());
      expected_.push_back(std::move(arrays));
    }
  });
  check_variety(graph, seen);
  const std::vector<bool> is_integer =
      choose_integer_nodes(graph, calibration.keep_float, has_int8_ports);
  equalise_channels(graph, is_integer, seen);
  for (auto* ports : {&graph.inputs, &graph.outputs}) {
    for (Port& port : *ports) {
      if (has_int8_ports && may_become_int8(graph, port)) {
        port.quantisation = quantisation_of(pooled(seen[port.tensor]));
      }
    }
  }
  layers_ = insert_rounding(graph, is_integer, seen);
  if (!is_quantised(graph)) {
    graph.notes.emplace_back("--int8: no convolution or dense layer is left to quantise");
  }
}

CalibrationReport Calibrator::report(const Graph& graph) {
  std::vector<Energies> energies(graph.outputs.size());
  std::size_t sample = 0;
  samples_.run(graph, {}, expected_.size(), [&](const std::vector<Array>& outputs) {
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      const std::vector<float> got =
          floats_of(as_type(outputs[index], expected_[sample][index].type, graph.outputs[index]));
      const std::vector<float> expected = floats_of(expected_[sample][index]);
      for (std::size_t at = 0; at < got.size(); ++at) {
        const double error = double{got[at]} - expected[at];
        if (std::isfinite(expected[at])) {
          energies[index].signal += double{expected[at]} * expected[at];
          energies[index].error += error * error;
        }
      }
    }
    ++sample;
  });
  CalibrationReport report;
  report.layers = layers_;
  for (std::size_t index = 0; index < energies.size(); ++index) {
    report.outputs.push_back({graph.outputs[index].name, energies[index].decibels()});
  }
  std::stable_sort(report.layers.begin(), report.layers.end(),
                   [](const Fidelity& a, const Fidelity& b) { return a.decibels < b.decibels; });
  return report;
}

}  // namespace ingot::compiler
