#include "compiler/stream/survey.hpp"

#include <algorithm>
#include <utility>

namespace ingot::compiler::streaming {
namespace {

/// Nothing if no input slides.
std::optional<Layer> layer_at(const WindowModel& model, const Survey& survey, const Node& node) {
  Layer layer{&node, {}, {}, model.values[node.outputs[0]].shape()};
  for (const TensorId id : node.inputs) {
    const std::optional<Timeline>& time = survey.timelines[id];
    layer.inputs.push_back(model.values[id]);
    // A single row has no axis to follow through a reshape or a broadcast.
    layer.timelines.push_back(time && model.values[id].size(time->axis) > 1 ? time : std::nullopt);
  }
  const auto lead = std::find_if(layer.timelines.begin(), layer.timelines.end(),
                                 [](const auto& time) { return time.has_value(); });
  layer.lead = static_cast<std::size_t>(lead - layer.timelines.begin());
  return lead == layer.timelines.end() ? std::nullopt : std::optional(layer);
}

std::optional<std::size_t> inherited_blame(const Survey& survey, const Node& node) {
  for (const TensorId id : node.inputs) {
    if (survey.blamed[id]) {
      return survey.blamed[id];
    }
  }
  return std::nullopt;
}

}  // namespace

Survey::Survey(const WindowModel& model, const std::map<TensorId, Timeline>& inputs)
    : timelines(model.values.size()), slidings(model.nodes.size()), blamed(model.values.size()) {
  for (const auto& [id, timeline] : inputs) {
    timelines[id] = timeline;
  }
  for (std::size_t index = 0; index < model.nodes.size(); ++index) {
    const Node& node = model.nodes[index];
    std::optional<std::size_t> blame = inherited_blame(*this, node);
    const auto accuse = [&](Obstacle obstacle) {
      if (!blame) {
        blame = blames.size();
        blames.push_back({index, std::move(obstacle)});
      }
    };
    if (const std::optional<Layer> layer = layer_at(model, *this, node)) {
      Outcome outcome = slide(*layer);
      if (auto* sliding = std::get_if<Sliding>(&outcome)) {
        const Timeline& time = timelines[node.outputs[0]].emplace(sliding->timeline);
        if (time.repeats()) {
          blame.reset();
        } else if (time.steady.empty() && layer->shape[time.axis] > time.hop) {
          accuse({"has no row that lies clear of the window's edges"});
        }
        slidings[index] = std::move(*sliding);
      } else {
        accuse(std::get<Obstacle>(outcome));
      }
    }
    for (const TensorId id : node.outputs) {
      blamed[id] = blame;
    }
  }
}

}  // namespace ingot::compiler::streaming
