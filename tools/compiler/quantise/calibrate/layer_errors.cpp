#include "compiler/quantise/calibrate/layer_errors.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "compiler/quantise/calibrate/judge.hpp"
#include "compiler/quantise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// What varies within a channel, unless nothing does.
double signal_in(const Channels& channels) {
  double variance = 0;
  for (const Observation& channel : channels) {
    variance += channel.variance() / static_cast<double>(channels.size());
  }
  return variance > 0 ? variance : pooled(channels).mean_square();
}

class ErrorEstimator {
 public:
  ErrorEstimator(const Calibrated& model, const Precisions& precisions)
      : model_(model),
        precisions_(precisions),
        graph_(model.graph),
        builder_(graph_),
        roles_(model.roles(precisions)),
        links_(graph_) {}

  std::vector<Fidelity> estimate() {
    for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
      const double signal = signal_in(model_.seen[graph_.nodes[index].outputs[0]]);
      if (roles_.is_integer[index] && signal > 0) {
        estimate(index, signal);
      }
    }
    std::vector<std::pair<std::string, double>> sorted(errors_.begin(), errors_.end());
    std::stable_sort(sorted.begin(), sorted.end(),
                     [](const auto& a, const auto& b) { return a.second > b.second; });
    std::vector<Fidelity> layers;
    for (const auto& [name, error] : sorted) {
      if (error != 0) {
        layers.push_back({name, decibels_of(error)});
      }
    }
    return layers;
  }

 private:
  void estimate(std::size_t index, double signal) {
    const Node& node = graph_.nodes[index];
    double error = only_moves(Producer(builder_, node)) ? 0 : rounding_of(node.outputs[0]);
    error += model_.weights[index] ? model_.weights[index]->variance : 0;
    if (node.as<op::Conv>() != nullptr) {
      // Sparing either layer alone leaves the tensor between them rounded.
      const double heard = gain_of(node) * rounding_of(node.inputs[0]);
      error += heard;
      account_to_maker(node.inputs[0], heard / signal);
    }
    account(node.name, error / signal);
  }

  double rounding_of(TensorId id) const {
    if (!roles_.site_of[id]) {
      return 0;
    }
    const Site& site = roles_.sites[*roles_.site_of[id]];
    const double step = model_.quantisation(site, model_.type_of(site, precisions_)).scale;
    return step * step / 12;
  }

  /// By which a convolution multiplies the mean square of noise.
  double gain_of(const Node& conv) const {
    const Tensor& weights = graph_[conv.inputs[1]];
    double gain = 0;
    for (const double weight : view_as<float>(*weights.data)) {
      gain += weight * weight;
    }
    return gain / static_cast<double>(weights.shape[0]);
  }

  /// That is the layer before any movement or activation, since those follow it into float.
  void account_to_maker(TensorId id, double error) {
    while (links_.makers[id] && roles_.is_integer[*links_.makers[id]]) {
      const Node& maker = graph_.nodes[*links_.makers[id]];
      const Producer node(builder_, maker);
      if (!only_moves(node) && !is_function_of_one(node)) {
        account(maker.name, error);
        return;
      }
      id = node.input().is_constant() ? maker.inputs.back() : maker.inputs.front();
    }
  }

  /// The nodes of one layer share its name, and the worst speaks for all.
  void account(const std::string& name, double error) {
    errors_[name] = std::max(errors_[name], error);
  }

  const Calibrated& model_;
  const Precisions& precisions_;
  Graph graph_;
  Builder builder_;
  Roles roles_;
  Links links_;
  std::map<std::string, double> errors_;
};

}  // namespace

std::vector<Fidelity> estimate_layer_errors(const Calibrated& model, const Precisions& precisions) {
  return ErrorEstimator(model, precisions).estimate();
}

}  // namespace ingot::compiler
