#include "compiler/stream/saving.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <vector>

#include "compiler/quantise/calibrate/cost.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::streaming {
namespace {

/// How often a layer of products applies its weights or its transform; 0 for any other node.
std::int64_t applications_of(const Graph& graph, const Node& node) {
  const Shape& shape = graph[node.outputs[0]].shape;
  if (node.as<op::Fft>() != nullptr) {
    return element_count(shape, 0, shape.size() - 2);
  }
  return macs_of(graph, node) == 0 ? 0 : element_count(shape, 0, shape.size() - 1);
}

/// In multiplications. Moving elements does not count, as much of it is free.
double arithmetic_of(const Graph& graph, const Node& node) {
  if (const auto* transform = node.as<op::Fft>()) {
    constexpr std::int64_t per_sample = 16;
    return static_cast<double>(applications_of(graph, node) * transform->size * per_sample);
  }
  const bool only_moves = node.op.index() <= Op(op::Gather()).index();
  return only_moves ? 0
                    : static_cast<double>(macs_of(graph, node) + graph[node.outputs[0]].count());
}

double arithmetic_of(const Graph& graph, const std::deque<Node>& nodes) {
  double sum = 0;
  for (const Node& node : nodes) {
    sum += arithmetic_of(graph, node);
  }
  return sum;
}

/// For each obstacle, the work behind it in layers that apply their weights again and again. A
/// final dense layer is not one: nothing that it computes could be of use to a later run.
std::vector<double> repeated_work(const Graph& graph, const WindowModel& model,
                                  const Survey& survey) {
  std::vector<double> work(survey.blames.size());
  for (const Node& node : model.nodes) {
    const std::optional<std::size_t> blame = survey.blamed[node.outputs[0]];
    if (blame && applications_of(graph, node) > 1) {
      work[*blame] += arithmetic_of(graph, node);
    }
  }
  return work;
}

/// The least multiples of the hops that suit every stride on the way to work, if windows hold them.
std::optional<std::vector<std::int64_t>> fitting_hops(const Graph& graph, const WindowModel& model,
                                                      std::map<TensorId, Timeline> inputs) {
  for (;;) {
    const Survey survey(model, inputs);
    const std::vector<double> work = repeated_work(graph, model, survey);
    std::int64_t factor = 1;
    for (std::size_t blame = 0; blame < work.size() && factor == 1; ++blame) {
      factor = work[blame] == 0 ? 1 : survey.blames[blame].obstacle.hop_factor;
    }
    std::vector<std::int64_t> hops;
    for (auto& [id, time] : inputs) {
      hops.push_back(time.hop *= factor);
      if (!time.repeats()) {
        return std::nullopt;
      }
    }
    if (factor == 1) {
      return hops;
    }
  }
}

std::string advice(const Graph& graph, const WindowModel& model, const Survey::Blame& blame,
                   const std::map<TensorId, Timeline>& inputs) {
  const Node& node = model.nodes[blame.node];
  if (const auto hops =
          blame.obstacle.hop_factor == 1 ? std::nullopt : fitting_hops(graph, model, inputs)) {
    return fmt::format("a hop of {}, or a multiple", fmt::join(*hops, " and "));
  }
  if (node.as<op::Recurrent>() != nullptr || node.as<op::Int16Recurrent>() != nullptr) {
    return "exporting the model for one hop, with the layer's state as an input and an output, "
           "and --state";
  }
  return "another axis, if this is not time; or leaving the option out, and passing whole windows";
}

}  // namespace

void judge_saving(Graph& graph, const WindowModel& model, const Survey& survey,
                  const std::map<TensorId, Timeline>& inputs) {
  constexpr double nearly_all = 0.9;
  const std::vector<double> work = repeated_work(graph, model, survey);
  const auto worst = std::max_element(work.begin(), work.end());
  const double left = arithmetic_of(graph, graph.nodes);
  if (worst == work.end() || *worst <= left / 2) {
    return;
  }
  const Survey::Blame& blame = survey.blames[worst - work.begin()];
  const std::string cause = fmt::format("--stream: layer {} {}",
                                        quote(model.nodes[blame.node].name), blame.obstacle.cause);
  const double share = left / arithmetic_of(graph, model.nodes);
  if (share > nearly_all) {
    refuse("{}, which leaves next to nothing to save\n  try: {}", cause,
           advice(graph, model, blame, inputs));
  }
  graph.notes.push_back(fmt::format(
      "{}, so each run still does {:.0f}% of a window's work{}", cause, 100 * share,
      blame.obstacle.hop_factor == 1 ? "" : "; try " + advice(graph, model, blame, inputs)));
}

}  // namespace ingot::compiler::streaming
