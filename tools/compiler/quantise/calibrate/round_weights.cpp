#include "compiler/quantise/calibrate/round_weights.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/graph/expressions.hpp"
#include "compiler/quantise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// The few errors of a shallow filter are far from their average, so it pays to try some slightly
/// coarser steps. Returns the variance that the best adds.
double round_filter(const std::vector<Covariance>& parts, double finest_step, float* weights) {
  std::size_t depth = 0;
  for (const Covariance& part : parts) {
    depth += part.size();
  }
  const std::vector<float> exact(weights, weights + depth);
  const std::size_t tries = std::clamp<std::size_t>(640 / depth, 1, 48);
  double least = INFINITY;
  for (std::size_t attempt = 0; attempt < tries; ++attempt) {
    const double step = finest_step * (1 + 0.004 * static_cast<double>(attempt));
    std::vector<float> rounded = exact;
    float* next = rounded.data();
    double variance = 0;
    for (const Covariance& part : parts) {
      variance += part.round(next, step);
      next += part.size();
    }
    if (attempt == 0 || variance < least) {
      least = variance;
      std::copy(rounded.begin(), rounded.end(), weights);
    }
  }
  return least;
}

}  // namespace

WeightRounder::WeightRounder(const Graph& graph, const Node& node, const Observations& seen)
    : node_(node) {
  const auto* conv = node.as<op::Conv>();
  watched_ = conv != nullptr ? node.inputs[0] : node.outputs[0];
  conv_ = conv != nullptr ? *conv : op::Conv();
  image_ = graph[watched_].shape;
  const std::int64_t channels = image_.back();
  if (conv_.window.is_pointwise()) {
    image_ = {1, 1, element_count(image_) / channels, channels};
  }
  depth_ = conv_.window.y.size * conv_.window.x.size * channels / conv_.groups;
  // A recurrent product has no bias to take the mean of its error.
  for (const Observation& channel : seen[watched_]) {
    centres_.push_back(conv != nullptr ? static_cast<float>(channel.mean()) : 0);
  }
  std::vector<Covariance> parts;
  const auto most = static_cast<std::int64_t>(Covariance::most_inputs);
  const std::int64_t count = (depth_ + most - 1) / most;
  parts.reserve(count);
  for (std::int64_t part = 0; part < count; ++part) {
    parts.emplace_back((part + 1) * depth_ / count - part * depth_ / count);
  }
  parts_.assign(conv_.groups, parts);
  sums_.resize(conv_.groups * depth_);
  patch_.resize(depth_);
}

void WeightRounder::observe(const Array& values) {
  constexpr std::int64_t most_patches = 384;
  // Steps of this prime scatter the patches over rows and columns alike.
  constexpr std::int64_t stride = 1'000'003;
  const std::vector<float> image = floats_of(values);
  const std::int64_t height = conv_.window.y.outputs(image_[1]);
  const std::int64_t width = conv_.window.x.outputs(image_[2]);
  const std::int64_t positions = image_[0] * height * width;
  for (std::int64_t patch = 0; patch < std::min(positions, most_patches); ++patch) {
    const std::int64_t at = patches_++ * stride % positions;
    for (std::int64_t group = 0; group < conv_.groups; ++group) {
      observe_patch(image, {at / width / height, at / width % height, at % width}, group);
    }
  }
}

void WeightRounder::observe_patch(const std::vector<float>& image, Position position,
                                  std::int64_t group) {
  const auto& [down, across] = conv_.window;
  const std::int64_t channels = image_[3] / conv_.groups;
  std::int64_t index = 0;
  for (std::int64_t tap = 0; tap < down.size * across.size; ++tap) {
    const std::int64_t y =
        position.y * down.stride + tap / across.size * down.dilation - down.before;
    const std::int64_t x =
        position.x * across.stride + tap % across.size * across.dilation - across.before;
    const bool is_inside = y >= 0 && y < image_[1] && x >= 0 && x < image_[2];
    const std::int64_t pixel = ((position.item * image_[1] + y) * image_[2] + x) * image_[3];
    for (std::int64_t channel = group * channels; channel < (group + 1) * channels; ++channel) {
      const float border = conv_.border.empty() ? 0 : conv_.border[channel];
      const float value = is_inside ? image[pixel + channel] : border;
      sums_[group * depth_ + index] += std::isfinite(value) ? value : 0;
      patch_[index++] = value - centres_[channel];
    }
  }
  const float* inputs = patch_.data();
  for (Covariance& part : parts_[group]) {
    part.add(inputs);
    inputs += part.size();
  }
}

std::vector<double> WeightRounder::round_filters(std::vector<float>& filters, double& variance) {
  for (std::vector<Covariance>& parts : parts_) {
    for (Covariance& part : parts) {
      part.factorise();
    }
  }
  const std::size_t count = filters.size() / depth_;
  std::vector<double> drifts(count);
  for (std::size_t filter = 0; filter < count; ++filter) {
    const std::size_t group = filter / (count / conv_.groups);
    float* const weights = &filters[filter * depth_];
    const std::vector<float> exact(weights, weights + depth_);
    const double step = largest_magnitude(exact) / weight_steps;
    if (step < 0x1p-100) {
      std::fill_n(weights, depth_, 0);
      continue;
    }
    variance += round_filter(parts_[group], step, weights) / static_cast<double>(count);
    for (std::int64_t index = 0; index < depth_; ++index) {
      drifts[filter] += (double{weights[index]} - exact[index]) * sums_[group * depth_ + index] /
                        static_cast<double>(patches_);
    }
  }
  return drifts;
}

RoundedWeights WeightRounder::round(Builder& builder) {
  RoundedWeights rounded{node_.inputs};
  const bool is_conv = node_.as<op::Conv>() != nullptr;
  const Value given = builder.value(node_.inputs[1]);
  const Value exact = is_conv ? given : transpose(given, {1, 0});
  std::vector<float> filters = exact.floats();
  const std::vector<double> drifts = round_filters(filters, rounded.variance);
  const Value weights = builder.constant(exact.shape(), filters);
  rounded.inputs[1] = (is_conv ? weights : transpose(weights, {1, 0})).id();
  if (is_conv) {
    std::vector<float> bias = builder.value(node_.inputs[2]).floats();
    for (std::size_t filter = 0; filter < bias.size(); ++filter) {
      bias[filter] -= static_cast<float>(drifts[filter]);
    }
    rounded.inputs[2] = builder.constant({exact.size(0)}, bias).id();
  }
  parts_.clear();
  return rounded;
}

}  // namespace ingot::compiler
