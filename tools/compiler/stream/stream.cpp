#include "compiler/stream/stream.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/ports.hpp"
#include "compiler/refusal.hpp"
#include "compiler/stream/saving.hpp"
#include "compiler/stream/silence.hpp"
#include "compiler/stream/survey.hpp"
#include "compiler/stream/track.hpp"

namespace ingot::compiler {
namespace streaming {
namespace {

/// Takes the nodes out of the graph, but for those that compute constants.
WindowModel set_aside(Builder& builder) {
  Graph& graph = builder.graph();
  WindowModel model;
  for (TensorId id = 0; id < graph.tensors.size(); ++id) {
    model.values.push_back(builder.value(id));
  }
  for (Node& node : std::exchange(graph.nodes, {})) {
    Values inputs;
    for (const TensorId id : node.inputs) {
      inputs.push_back(model.values[id]);
    }
    if (auto* mean = std::get_if<op::Int8Pool>(&node.op)) {
      mean->is_part = !mean->pool.window.covers(inputs[0].shape());
    }
    if (!are_constant(inputs)) {
      model.nodes.push_back(std::move(node));
      continue;
    }
    builder.set_name(node.name);
    const Values results = builder.add_all(node.op, inputs);
    for (std::size_t index = 0; index < results.size(); ++index) {
      model.values[node.outputs[index]] = results[index];
    }
  }
  return model;
}

/// Builds the graph of one hop: backwards to find the rows that it needs, and then forwards.
class HopGraph {
 public:
  HopGraph(Builder& builder, const WindowModel& model, const Survey& survey)
      : builder_(builder), model_(model), survey_(survey), wholes_(model.values) {
    for (TensorId id = 0; id < wholes_.size(); ++id) {
      if (const std::optional<Timeline>& time = survey.timelines[id]) {
        tracks_.try_emplace(id, *time, wholes_[id].size(time->axis));
      }
    }
    for (const Port& port : graph().inputs) {
      names_.insert(port.name);
    }
  }

  void build(Graph window_graph) {
    const std::vector<Port> window_inputs = graph().inputs;
    const std::size_t outputs = graph().outputs.size();
    for (const Port& port : graph().outputs) {
      need(port.tensor, {}, {});
    }
    for (std::size_t index = model_.nodes.size(); index-- != 0;) {
      need_inputs(model_.nodes[index], survey_.slidings[index]);
    }
    for (Port& port : graph().inputs) {
      shrink_input(port);
    }
    silence_ = values_in_silence(std::move(window_graph), remembered());
    for (const Port& port : window_inputs) {
      builder_.set_name(port.name);
      remember(port.tensor);
    }
    for (std::size_t index = 0; index < model_.nodes.size(); ++index) {
      builder_.set_name(model_.nodes[index].name);
      if (const std::optional<Sliding>& sliding = survey_.slidings[index]) {
        add_rows(model_.nodes[index], *sliding);
      } else {
        add_whole(model_.nodes[index]);
      }
    }
    for (std::size_t index = 0; index < outputs; ++index) {
      graph().outputs[index].tensor = read(graph().outputs[index].tensor, {}, {}).id();
    }
  }

 private:
  Graph& graph() const { return builder_.graph(); }

  /// What a reading takes along the tensor's own axis of time.
  Rows rows_of(TensorId id, int axis, const Reading& reading, Rows result) const {
    return reading.axis == axis ? reading.of(result) : Rows{0, model_.values[id].size(axis)};
  }

  void need(TensorId id, const Reading& reading, Rows result) {
    if (const auto found = tracks_.find(id); found != tracks_.end()) {
      found->second.need(rows_of(id, found->second.axis(), reading, result));
    }
  }

  void need_inputs(const Node& node, const std::optional<Sliding>& sliding) {
    for (const Rows rows :
         sliding ? tracks_.at(node.outputs[0]).to_compute() : std::vector<Rows>(1)) {
      for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        need(node.inputs[input], sliding ? sliding->readings[input] : Reading(), rows);
      }
    }
  }

  Value read(TensorId id, const Reading& reading, Rows result) {
    const bool is_part = reading.axis != Reading::everything;
    const Rows part = reading.of(result);
    Value x = wholes_[id];
    if (const auto found = tracks_.find(id); found != tracks_.end() && !(is_part && part.empty())) {
      const Track& track = found->second;
      x = track.read(rows_of(id, track.axis(), reading, result));
      if (reading.axis == track.axis()) {
        return x;
      }
    }
    return is_part ? slice(x, reading.axis, part.begin, part.size()) : x;
  }

  std::vector<TensorId> remembered() const {
    std::vector<TensorId> tensors;
    for (const auto& [id, track] : tracks_) {
      if (track.keeps_rows()) {
        tensors.push_back(id);
      }
    }
    return tensors;
  }

  /// Adds the tensor's state, if it has any, under a name that no input has.
  void remember(TensorId id) {
    const auto before = silence_.find(id);
    if (before == silence_.end()) {
      return;
    }
    std::string name;
    while (name.empty() || names_.count(name) != 0) {
      name = fmt::format("history_{}", ++histories_);
    }
    tracks_.at(id).remember(name, std::move(before->second));
  }

  void shrink_input(Port& port) {
    const std::optional<Timeline>& time = survey_.timelines[port.tensor];
    if (!time) {
      return;
    }
    Track& track = tracks_.at(port.tensor);
    Tensor hop = graph()[port.tensor];
    hop.shape[time->axis] = time->hop;
    port.tensor = graph().tensors.size();
    graph().tensors.push_back(hop);
    // Whichever rows are read, it is the window's last that arrive.
    const Rows newest{time->steady.end - time->hop, time->steady.end};
    track.need(newest);
    track.add(newest, builder_.value(port.tensor));
  }

  void add_rows(const Node& node, const Sliding& sliding) {
    Track& track = tracks_.at(node.outputs[0]);
    for (const Rows rows : track.to_compute()) {
      Values inputs;
      for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        inputs.push_back(read(node.inputs[input], sliding.readings[input], rows));
      }
      track.add(rows, sliding.compute(rows, inputs));
    }
    remember(node.outputs[0]);
  }

  void add_whole(const Node& node) {
    Values inputs;
    for (const TensorId id : node.inputs) {
      inputs.push_back(read(id, {}, {}));
    }
    const Values results = builder_.add_all(node.op, inputs);
    for (std::size_t index = 0; index < results.size(); ++index) {
      wholes_[node.outputs[index]] = results[index];
    }
  }

  Builder& builder_;
  const WindowModel& model_;
  const Survey& survey_;
  /// For the window model's tensors that have a timeline, and for the others.
  std::map<TensorId, Track> tracks_;
  Values wholes_;
  std::map<TensorId, Array> silence_;
  std::set<std::string> names_;
  int histories_ = 0;
};

std::map<TensorId, Timeline> input_timelines(const Graph& graph,
                                             const std::vector<Stream>& streams) {
  std::map<TensorId, Timeline> timelines;
  for (const auto& [name, axis, hop] : streams) {
    const Port& port = graph.inputs[find_port(graph.inputs, name, "--stream", "input")];
    const Shape& shape = graph[port.tensor].shape;
    const auto rank = static_cast<std::int64_t>(shape.size());
    if (port.is_frame || port.source == Source::Rows) {
      refuse("--stream: input {} is a frame, which arrives whole", quote(name));
    }
    if (axis < -rank || axis >= rank || graph[port.tensor].count() == 0) {
      refuse("--stream: input {} has shape {}, with nothing along axis {}", quote(name),
             to_string(shape), axis);
    }
    const auto own = static_cast<int>(axis < 0 ? axis + rank : axis);
    if (hop < 1 || hop > shape[own]) {
      refuse("--stream: input {} has shape {}, so a hop along axis {} is from 1 to {}, not {}",
             quote(name), to_string(shape), axis, shape[own], hop);
    }
    if (!timelines.try_emplace(port.tensor, Timeline{own, hop, {0, shape[own]}}).second) {
      refuse("--stream is given twice for {}", quote(name));
    }
  }
  return timelines;
}

}  // namespace
}  // namespace streaming

void check_streams(const Graph& graph, const std::vector<Stream>& streams) {
  for (const Port& port : graph.inputs) {
    if (port.source != Source::State || streams.empty()) {
      continue;
    }
    const auto reader = std::find_if(graph.nodes.begin(), graph.nodes.end(), [&](const Node& node) {
      return std::count(node.inputs.begin(), node.inputs.end(), port.tensor) != 0;
    });
    refuse(
        "--stream: {} carries state in {}, so results depend on more than a window\n"
        "  try: leaving the option out, as each run of such a model goes on from the last",
        reader == graph.nodes.end() ? "the model" : "layer " + quote(reader->name),
        quote(port.name));
  }
  streaming::input_timelines(graph, streams);
}

void stream(Graph& graph, const std::vector<Stream>& streams) {
  using namespace streaming;
  const std::map<TensorId, Timeline> inputs = input_timelines(graph, streams);
  recognise_dilation(graph);
  simplify_movement(graph);
  Graph window_graph = graph;
  Builder builder(graph);
  const WindowModel model = set_aside(builder);
  const Survey survey(model, inputs);
  HopGraph(builder, model, survey).build(std::move(window_graph));
  remove_dead_nodes(graph);
  judge_saving(graph, model, survey, inputs);
  delay_constants(graph);
}

}  // namespace ingot::compiler
