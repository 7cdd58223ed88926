#include "compiler/quantise/calibrate/calibrate.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/graph/bands.hpp"
#include "compiler/quantise/calibrate/check_samples.hpp"
#include "compiler/quantise/calibrate/cost.hpp"
#include "compiler/quantise/calibrate/equalise_channels.hpp"
#include "compiler/quantise/calibrate/layer_errors.hpp"
#include "compiler/quantise/calibrate/progress.hpp"
#include "compiler/quantise/calibrate/promote.hpp"
#include "compiler/quantise/passes.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {
namespace {

/// Below this, an output is ruined.
constexpr double ruined_decibels = 10;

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

Precisions least_precisions(const Graph& graph, const std::vector<std::string>& kept) {
  Precisions precisions{{}, std::vector<bool>(graph.tensors.size())};
  // A spectrum spans more than 16 bits, and in float its bands are cheaper than a whole matrix.
  std::vector<bool> is_spectrum(graph.tensors.size());
  for (const Node& node : graph.nodes) {
    const bool reads_spectrum = std::any_of(node.inputs.begin(), node.inputs.end(),
                                            [&](TensorId id) { return is_spectrum[id]; });
    is_spectrum[node.outputs[0]] =
        node.as<op::Fft>() != nullptr || (reads_spectrum && !is_product(node));
    precisions.is_float.push_back(std::find(kept.begin(), kept.end(), node.name) != kept.end() ||
                                  (reads_spectrum && !bands_of(graph, node).empty()));
  }
  return precisions;
}

/// A run's arrays end with those of the watched tensors.
void observe_run(const std::vector<Array>& arrays, const std::vector<TensorId>& watched,
                 Observations& seen) {
  for (std::size_t index = 0; index < watched.size(); ++index) {
    observe(arrays[arrays.size() - watched.size() + index], seen[watched[index]]);
  }
}

Observations observe_tensors(const Graph& graph, const SampleSource& samples, Progress& progress) {
  const std::vector<TensorId> watched = watched_tensors(graph);
  Observations seen(graph.tensors.size());
  samples.run_calibration(graph, watched, [&](const std::vector<Array>& arrays) {
    observe_run(arrays, watched, seen);
    progress.advance();
  });
  fit_ranges_to_functions(graph, seen);
  make_room_for_scores(graph, seen);
  return seen;
}

/// What leaves the integer steps is an answer, whose extremes matter most.
bool may_be_cut(const Graph& graph, const Links& links, const Roles& roles, TensorId id) {
  return roles.site_of[id] && !roles.sites[*roles.site_of[id]].is_port &&
         std::all_of(links.readers[id].begin(), links.readers[id].end(), [&](std::size_t reader) {
           return reader != graph.nodes.size() && roles.is_integer[reader];
         });
}

void choose_ranges_and_weights(Calibrated& model, const Roles& roles, const SampleSource& samples,
                               Progress& progress) {
  Graph& graph = model.graph;
  const Links links(graph);
  std::map<TensorId, Histogram> histograms;
  for (TensorId id = 0; id < graph.tensors.size(); ++id) {
    const Interval range = pooled(model.seen[id]).range;
    model.ranges.push_back({range, range});
    if (may_be_cut(graph, links, roles, id)) {
      histograms.emplace(id, range);
    }
  }
  std::map<std::size_t, WeightRounder> rounders;
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    if (roles.is_integer[index] && is_product(node) && node.as<op::MatMul>() == nullptr) {
      rounders.try_emplace(index, graph, node, model.seen);
    }
  }
  const std::vector<TensorId> watched = watched_tensors(graph);
  samples.run_calibration(graph, watched, [&](const std::vector<Array>& arrays) {
    const auto values_of = [&](TensorId id) -> const Array& {
      return arrays.end()[std::lower_bound(watched.begin(), watched.end(), id) - watched.end()];
    };
    for (auto& [id, histogram] : histograms) {
      histogram.add(view_as<float>(values_of(id).bytes));
    }
    for (auto& [index, rounder] : rounders) {
      rounder.observe(values_of(rounder.watched()));
    }
    progress.advance();
  });
  for (const auto& [id, histogram] : histograms) {
    model.ranges[id].narrow = histogram.best_range();
  }
  Builder builder(graph);
  model.weights.resize(graph.nodes.size());
  for (auto& [index, rounder] : rounders) {
    model.weights[index] = rounder.round(builder);
  }
}

/// The float graph's trials also widen the extremes.
Judge appoint_judge(Calibrated& model, const SampleSource& samples, Progress& progress) {
  const std::vector<TensorId> watched = watched_tensors(model.graph);
  Observations seen(model.graph.tensors.size());
  Judge judge(model.graph, model.seen, samples, watched, [&](const std::vector<Array>& arrays) {
    observe_run(arrays, watched, seen);
    progress.advance();
  });
  fit_ranges_to_functions(model.graph, seen);
  for (const TensorId id : watched) {
    model.ranges[id].extremes.add(pooled(seen[id]).range);
  }
  return judge;
}

/// A detector's maps of scores and boxes bear more error than a classifier's ranking does. With
/// state, errors build up over time and are heard.
Tolerances tolerances_for(const Graph& graph, const Judge& judge, std::optional<double> quality) {
  const auto tolerances = [](double in_8_bits, double aim, double without_float) {
    return Tolerances{error_of(in_8_bits), error_of(aim), error_of(without_float)};
  };
  if (quality) {
    return tolerances(*quality, *quality, *quality);
  }
  if (has_state(graph)) {
    return tolerances(35, 35, 28);
  }
  return judge.is_classifier() ? tolerances(24, 26, 18) : tolerances(18, 25, 18);
}

void count_macs(const Graph& graph, CalibrationReport& report) {
  const auto is_wide = [&](TensorId id) { return graph[id].type == Type::Int16; };
  for (const Node& node : graph.nodes) {
    const bool has_16_bits =
        is_wide(node.outputs[0]) || std::any_of(node.inputs.begin(), node.inputs.end(), is_wide);
    (is_product(node) ? report.float_macs : (has_16_bits ? report.int16_macs : report.int8_macs)) +=
        macs_of(graph, node);
  }
}

CalibrationReport report_of(const Calibrated& model, const Promoter& promoter) {
  CalibrationReport report;
  for (std::size_t index = 0; index < model.graph.outputs.size(); ++index) {
    if (model.graph.outputs[index].is_own_state) {
      continue;
    }
    const Verdict::Output& output = promoter.verdict().outputs[index];
    report.outputs.push_back({model.graph.outputs[index].name, decibels_of(output.error),
                              decibels_of(promoter.unpromoted_verdict().outputs[index].error),
                              output.agreement, output.decides});
  }
  report.layers = estimate_layer_errors(model, promoter.precisions());
  report.promotions = promoter.promotions();
  return report;
}

std::string shortfall(const Calibrated& model, const Promoter& promoter,
                      const Calibration& calibration) {
  constexpr std::size_t most_names = 3;
  const Verdict& verdict = promoter.verdict();
  std::vector<std::string> names = promoter.culprits();
  names.resize(std::min(names.size(), most_names));
  std::transform(names.begin(), names.end(), names.begin(), quote);
  const bool is_steady = verdict.outputs[verdict.worst_output].error < verdict.error / 2;
  return fmt::format(
      "output {} keeps only {:.1f} dB of signal over error{}{}; rounding costs most in {}\n"
      "  try: {}{}--keep-float for those layers; more samples, like the real inputs; or a float "
      "plan",
      quote(model.graph.outputs[verdict.worst_output].name), decibels_of(verdict.error),
      is_steady ? " in what varies of it" : "", calibration.promotes ? ", even with promotion" : "",
      fmt::join(names, ", "), calibration.promotes ? "" : "leaving out --no-promotion; ",
      model.port_type == Type::Int8 ? "--int16-io in place of --int8-io; " : "");
}

}  // namespace

CalibrationReport calibrate(Graph& graph, const Calibration& calibration,
                            std::optional<Type> port_type) {
  const SampleSource samples(graph, calibration);
  check_names(graph, calibration.keep_float);
  split_convolutions(graph, calibration.keep_float);
  Calibrated model{std::move(graph), port_type};
  const auto least = [&] { return least_precisions(model.graph, calibration.keep_float); };

  Progress progress(calibration, "calibrating",
                    2 * samples.calibration_count() + samples.trial_count());
  model.seen = observe_tensors(model.graph, samples, progress);
  std::vector<std::string> warnings = check_samples(model.graph, samples, model.seen);
  equalise_channels(model.graph, model.roles(least()), model.seen);
  choose_ranges_and_weights(model, model.roles(least()), samples, progress);
  const Judge judge = appoint_judge(model, samples, progress);

  const Tolerances tolerances = tolerances_for(model.graph, judge, calibration.quality);
  Promoter promoter(model, judge, calibration, least());
  if (calibration.promotes) {
    promoter.promote(tolerances);
  }
  const double error = promoter.verdict().error;
  if (error > tolerances.without_float) {
    const std::string cause = shortfall(model, promoter, calibration);
    if (error > error_of(ruined_decibels) && !calibration.insists) {
      warnings.insert(warnings.begin(), "--int8: the plan would be ruined: " + cause +
                                            "\n  or: --insist, to write it all the same");
      refuse("{}", fmt::join(warnings, "\nnote: "));
    }
    warnings.push_back("--int8: " + cause);
  }

  CalibrationReport report = report_of(model, promoter);
  report.calibration_samples = samples.calibration_count();
  report.held_out_samples = samples.held_out_count();
  const bool settles = error > tolerances.aim && error <= tolerances.in_8_bits;
  report.aim_decibels = decibels_of(settles ? tolerances.in_8_bits : tolerances.aim);
  report.warnings = std::move(warnings);
  graph = model.rounded(promoter.precisions());
  make_integer(graph);
  count_macs(graph, report);
  if (report.int8_macs + report.int16_macs == 0) {
    graph.notes.emplace_back("--int8: no convolution or dense layer is left to quantise");
  }
  return report;
}

}  // namespace ingot::compiler
