#include "compiler/quantise/calibrate/check_samples.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "compiler/frame.hpp"
#include "compiler/quantise/calibrate/roles.hpp"
#include "compiler/quantise/calibrate/round_weights.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {
namespace {

/// Blank samples would give a plan that saturates on any real input.
void check_variety(const Graph& graph, const Observations& seen) {
  const auto is_blank = [&](const Port& input) {
    const Observation all = pooled(seen[input.tensor]);
    return input.source == Source::State || (all.count != 0 && all.range.extent() == 0);
  };
  if (std::all_of(graph.inputs.begin(), graph.inputs.end(), is_blank)) {
    refuse(
        "--int8: every input is zero in every sample, which gives no ranges\n  try: samples like "
        "the inputs that the model will meet");
  }
}

std::optional<std::string> doubt_count(const SampleSource& samples) {
  constexpr std::size_t enough = 16;
  const std::size_t count = samples.calibration_count() + samples.held_out_count();
  if (count >= enough) {
    return std::nullopt;
  }
  return fmt::format(
      "--int8: {} too few to show what the model will meet{}\n  try: 32 samples or more",
      count == 1 ? "1 sample is" : fmt::format("{} samples are", count),
      samples.held_out_count() == 0 ? ", or to hold any out, so the figures flatter the plan" : "");
}

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// With state, samples are moments of one signal, which may well be loud and quiet by turns.
std::optional<std::string> doubt_outlier(const Graph& graph, const SampleSource& samples) {
  constexpr double suspect_ratio = 50;
  for (const SampleSource::Peaks& peaks : samples.peaks()) {
    const double usual = median_of(peaks.each);
    if (!has_state(graph) && usual > 0 && peaks.highest > suspect_ratio * usual) {
      return fmt::format(
          "--int8: one sample reaches {:.3g}, and most samples only {:.3g}; ranges that hold it "
          "leave few steps for those\n  try: scaling all samples alike, or leaving out {}",
          peaks.highest, usual, peaks.origin_of_highest);
    }
  }
  return std::nullopt;
}

/// Training leaves a first layer's sums of about the size of 1, or of its biases. Samples in
/// another range than the model's, such as 0 to 255 for 0 to 1, put them far from both.
std::optional<std::string> doubt_range(const Graph& graph, const Observations& seen) {
  const auto first = std::find_if(graph.nodes.begin(), graph.nodes.end(), is_product);
  if (first == graph.nodes.end() || first->as<op::Conv>() == nullptr ||
      first->as<op::Conv>()->planar) {
    return std::nullopt;
  }
  const op::Conv& conv = *first->as<op::Conv>();
  const Channels& channels = seen[first->inputs[0]];
  const Span<const float> weights = view_as<float>(*graph[first->inputs[1]].data);
  const Span<const float> stored_biases = view_as<float>(*graph[first->inputs[2]].data);
  std::vector<double> biases(stored_biases.begin(), stored_biases.end());
  std::vector<double> variances(biases.size());
  for_each_weight(graph, *first, weights, [&](double weight, std::int64_t filter, std::int64_t at) {
    variances[filter] += weight * weight * channels[at].variance();
    // A frame's mean is in the bias; its border is the byte that stands for zero.
    biases[filter] += conv.border.empty() ? 0 : weight * conv.border[at];
  });
  for (double& bias : biases) {
    bias = std::abs(bias);
  }
  const double spread = std::sqrt(median_of(variances));
  const double bias = median_of(biases);
  const bool is_image = channels.size() <= most_image_channels;
  const bool is_large = spread > (is_image ? 5 : 50) * std::max(bias, 1.0) && bias > 1e-3 &&
                        pooled(channels).range.extent() > 16;
  const bool is_small = spread < std::min(bias, 1.0) / 40;
  if (!is_large && !is_small) {
    return std::nullopt;
  }
  return fmt::format(
      "--int8: the samples seem too {} for the model's range: they make the sums of {} vary by "
      "{:.2g}, beside biases of {:.2g}\n  try: the range that the model was trained on; for "
      "pictures, --frame with its --mean and --scale",
      is_large ? "large" : "small", quote(first->name), spread, bias);
}

}  // namespace

std::vector<std::string> check_samples(const Graph& graph, const SampleSource& samples,
                                       const Observations& seen) {
  check_variety(graph, seen);
  std::vector<std::string> warnings;
  for (const auto& doubt :
       {doubt_count(samples), doubt_outlier(graph, samples), doubt_range(graph, seen)}) {
    if (doubt) {
      warnings.push_back(*doubt);
    }
  }
  return warnings;
}

}  // namespace ingot::compiler
