#include "compiler/quantise/calibrate/judge.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/quantise/calibrate/roles.hpp"

namespace ingot::compiler {
namespace {

/// How a tensor depends on the rounding in products.
enum class Effect : std::uint8_t { none, smooth, abrupt };

bool is_abrupt(const Graph& graph, const Node& node, TensorId output) {
  const auto* unary = node.as<op::Unary>();
  return !detail::is_float(graph[output].type) ||
         (unary != nullptr &&
          (unary->function == UnaryFunction::Sign || unary->function == UnaryFunction::Floor ||
           unary->function == UnaryFunction::Ceil || unary->function == UnaryFunction::Round));
}

std::vector<Effect> find_effects(const Graph& graph) {
  std::vector<Effect> effects(graph.tensors.size());
  for (const Node& node : graph.nodes) {
    Effect effect = Effect::none;
    for (const TensorId id : node.inputs) {
      effect = std::max(effect, effects[id]);
    }
    for (const TensorId id : node.outputs) {
      const bool becomes_abrupt = effect != Effect::none && is_abrupt(graph, node, id);
      effects[id] = becomes_abrupt ? Effect::abrupt : (is_product(node) ? Effect::smooth : effect);
    }
  }
  return effects;
}

/// The last smooth tensors on the ways to an abrupt one.
std::set<TensorId> smooth_sources(const Graph& graph, const std::vector<Effect>& effects,
                                  TensorId abrupt) {
  std::set<TensorId> reached{abrupt};
  std::set<TensorId> sources;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (std::any_of(node->outputs.begin(), node->outputs.end(),
                    [&](TensorId id) { return reached.count(id) != 0; })) {
      for (const TensorId id : node->inputs) {
        if (effects[id] != Effect::none) {
          (effects[id] == Effect::abrupt ? reached : sources).insert(id);
        }
      }
    }
  }
  return sources;
}

std::ptrdiff_t first_choice(const std::vector<float>& scores) {
  return std::max_element(scores.begin(), scores.end()) - scores.begin();
}

double squared_error(const std::vector<float>& got, const std::vector<float>& expected) {
  double sum = 0;
  for (std::size_t at = 0; at < got.size(); ++at) {
    const double error = double{got[at]} - expected[at];
    sum += std::isfinite(expected[at]) ? error * error : 0;
  }
  return std::isnan(sum) ? INFINITY : sum;
}

/// The mean square of a tensor's values. What varies of them may be a tenth of that before it takes
/// its place, and asks for at most 50 dB more.
double strict_mean_square(const Channels& channels) {
  constexpr double fewest_values = 4;
  double variation = 0;
  for (const Observation& channel : channels) {
    variation += (channel.count < fewest_values ? channel.mean_square() : channel.variance()) /
                 static_cast<double>(channels.size());
  }
  const double whole = pooled(channels).mean_square();
  const bool is_constant = variation < whole * 1e-12;
  return is_constant ? whole : std::clamp(10 * variation, whole * 1e-5, whole);
}

double share(double error, double signal) {
  return error == 0 ? 0 : error / signal;
}

}  // namespace

double decibels_of(double error) {
  return -10 * std::log10(error);
}

double error_of(double decibels) {
  // The rounding hides the last bits of `pow`, in which hosts differ.
  return static_cast<float>(std::pow(10, -decibels / 10));
}

Judge::Judge(const Graph& graph, const Observations& calibrated, const SampleSource& samples,
             const std::vector<TensorId>& observed, const SampleSource::Take& take)
    : samples_(samples), output_count_(graph.outputs.size()) {
  find_gauges(graph);
  std::vector<TensorId> all = watched_;
  all.insert(all.end(), observed.begin(), observed.end());
  std::vector<Channels> seen(gauges_.size());
  samples.run_trials(graph, all, trial_count(), [&](std::vector<Array> arrays) {
    for (std::size_t index = 0; index < gauges_.size(); ++index) {
      gauges_[index].expected.push_back(floats_of(arrays[gauges_[index].place]));
      observe(arrays[gauges_[index].place], seen[index]);
    }
    take(std::move(arrays));
  });
  for (std::size_t index = 0; index < gauges_.size(); ++index) {
    Gauge& gauge = gauges_[index];
    const auto values = static_cast<double>(graph[gauge.tensor].count());
    gauge.signal = values * pooled(seen[index]).mean_square();
    // Trials may happen to be quiet, as the end of a recording often is.
    gauge.strict_signal = values * std::max(strict_mean_square(seen[index]),
                                            strict_mean_square(calibrated[gauge.tensor]) / 4);
  }
}

void Judge::find_gauges(const Graph& graph) {
  const std::vector<Effect> effects = find_effects(graph);
  for (std::size_t output = 0; output < output_count_; ++output) {
    const TensorId id = graph.outputs[output].tensor;
    const bool decides = !is_state_output(graph, output);
    if (effects[id] != Effect::abrupt) {
      gauges_.push_back({id, output, output, decides});
      continue;
    }
    for (const TensorId source : smooth_sources(graph, effects, id)) {
      gauges_.push_back({source, output, output_count_ + watched_.size(), decides});
      watched_.push_back(source);
    }
  }
  if (std::none_of(gauges_.begin(), gauges_.end(), [](const Gauge& one) { return one.decides; })) {
    for (Gauge& gauge : gauges_) {
      gauge.decides = true;
    }
  }
  is_classifier_ =
      !has_state(graph) && !gauges_.empty() &&
      std::all_of(gauges_.begin(), gauges_.end(), [&](const Gauge& gauge) {
        const Tensor& scores = graph[gauge.tensor];
        return scores.count() > 1 && scores.count() == graph[gauges_[0].tensor].count() &&
               std::count(scores.shape.begin(), scores.shape.end(), scores.count()) == 1;
      });
}

Verdict Judge::judge(Graph graph, std::size_t trials) const {
  std::vector<double> errors(gauges_.size());
  std::vector<double> agreements(gauges_.size());
  std::size_t trial = 0;
  samples_.run_trials(std::move(graph), {}, trials, [&](const std::vector<Array>& arrays) {
    for (std::size_t index = 0; index < gauges_.size(); ++index) {
      const std::vector<float> got = floats_of(arrays[gauges_[index].place]);
      const std::vector<float>& expected = gauges_[index].expected[trial];
      errors[index] += squared_error(got, expected) / static_cast<double>(trials);
      agreements[index] += is_classifier_ && first_choice(got) == first_choice(expected) ? 1 : 0;
    }
    ++trial;
  });
  Verdict verdict{std::vector<Verdict::Output>(output_count_)};
  for (std::size_t index = 0; index < gauges_.size(); ++index) {
    const Gauge& gauge = gauges_[index];
    Verdict::Output& output = verdict.outputs[gauge.output];
    output.error = std::max(output.error, share(errors[index], gauge.signal));
    output.decides = gauge.decides;
    if (is_classifier_) {
      output.agreement = agreements[index] / static_cast<double>(trials);
    }
    if (const double error = share(errors[index], gauge.strict_signal);
        gauge.decides && error > verdict.error) {
      verdict.error = error;
      verdict.worst_output = gauge.output;
    }
  }
  return verdict;
}

}  // namespace ingot::compiler
