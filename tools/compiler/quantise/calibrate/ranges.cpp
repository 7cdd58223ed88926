#include "compiler/quantise/calibrate/ranges.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/quantise/calibrate/roles.hpp"

namespace ingot::compiler {
namespace {

constexpr std::size_t histogram_bins = 1024;
constexpr double largest_cell = 16;
constexpr float least_scale = 0x1p-60F;

/// Where a function's result still changes.
Interval steep_part(const op::Unary& unary) {
  switch (unary.function) {
    case UnaryFunction::HardSwish:
      return {-3, INFINITY};
    case UnaryFunction::Swish:
      return {-10, INFINITY};
    case UnaryFunction::Sigmoid:
      return {-10, 10};
    case UnaryFunction::Tanh:
      return {-5, 5};
    case UnaryFunction::HardSigmoid:
      if (unary.alpha > 0) {
        return {std::min(-unary.beta / unary.alpha, 0.0F),
                std::max((1 - unary.beta) / unary.alpha, 0.0F)};
      }
      [[fallthrough]];
    default:
      return {-INFINITY, INFINITY};
  }
}

void cut(Channels& channels, const Interval& kept) {
  for (Observation& channel : channels) {
    channel.range = {std::max(channel.range.low, kept.low),
                     std::min(channel.range.high, kept.high)};
  }
}

}  // namespace

Quantisation quantisation_of(const Interval& range, Type type) {
  if (type == Type::Int16) {
    constexpr double headroom = 4;
    const auto scale = static_cast<float>(range.extent() * headroom / INT16_MAX);
    return {scale > least_scale ? scale : 0x1p-15F, 0, Type::Int16};
  }
  if (!(range.high - range.low > 255 * least_scale)) {
    return {0x1p-8F, 0};
  }
  // Both ends must be reached, as that is where a function that reads the tensor becomes flat.
  const auto scale_for = [&](double below_zero) {
    return std::max(range.low == 0 ? 0 : -range.low / below_zero,
                    range.high == 0 ? 0 : range.high / (255 - below_zero));
  };
  const double exact = 255 * (std::abs(range.low) / (range.high - range.low));
  const double fewer = std::min(std::floor(exact), 254.0);
  const double below_zero = scale_for(fewer) <= scale_for(fewer + 1) ? fewer : fewer + 1;
  return {static_cast<float>(scale_for(below_zero)),
          static_cast<std::int32_t>(below_zero) + INT8_MIN};
}

void fit_ranges_to_functions(const Graph& graph, Observations& seen) {
  const Links links(graph);
  for (const Node& node : graph.nodes) {
    const auto* unary = node.as<op::Unary>();
    if (unary != nullptr && links.readers[node.inputs[0]].size() == 1) {
      cut(seen[node.inputs[0]], steep_part(*unary));
    }
    if (node.as<op::Recurrent>() != nullptr && node.as<op::Recurrent>()->cell == Cell::Lstm) {
      cut(seen[node.outputs[1]], {-largest_cell, largest_cell});
    }
    if ((node.as<op::Softmax>() != nullptr && !node.as<op::Softmax>()->log) ||
        (unary != nullptr && unary->function == UnaryFunction::Sigmoid)) {
      for (Observation& channel : seen[node.outputs[0]]) {
        channel.range.high = 1;
      }
    }
  }
}

void make_room_for_scores(const Graph& graph, Observations& seen) {
  // Its sigmoid is 0.95.
  constexpr double sure_logit = 3;
  std::vector<bool> reaches_product(graph.tensors.size());
  std::vector<bool> is_logit(graph.tensors.size());
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const TensorId result = node->outputs[0];
    const auto* unary = node->as<op::Unary>();
    const bool scores =
        unary != nullptr && unary->function == UnaryFunction::Sigmoid && !reaches_product[result];
    const bool moves = node->as<op::Reshape>() != nullptr || node->as<op::Transpose>() != nullptr ||
                       node->as<op::Slice>() != nullptr || node->as<op::Concat>() != nullptr;
    for (const TensorId id : node->inputs) {
      reaches_product[id] = reaches_product[id] || reaches_product[result] || is_product(*node);
      if (scores || (moves && is_logit[result])) {
        is_logit[id] = true;
        for (Observation& channel : seen[id]) {
          channel.range.high = std::max(channel.range.high, sure_logit);
        }
      }
    }
  }
}

Histogram::Histogram(const Interval& range) : range_(range), counts_(histogram_bins) {}

void Histogram::add(Span<const float> values) {
  const double per_unit = histogram_bins / std::max<double>(range_.high - range_.low, least_scale);
  for (const float value : values) {
    const double place = (value - range_.low) * per_unit;
    // Zero is exact in every range.
    counts_[static_cast<int>(place > 0 ? std::min(place, histogram_bins - 1.0) : 0)] +=
        static_cast<std::uint64_t>(value != 0);
  }
}

double Histogram::error_of(const Interval& candidate) const {
  // Other inputs will pass the samples' extremes, and a large value often carries the answer.
  constexpr double weight_of_cuts = 8;
  const double width = (range_.high - range_.low) / histogram_bins;
  const double step = (candidate.high - candidate.low) / 255;
  double error = 0;
  for (std::size_t bin = 0; bin < histogram_bins; ++bin) {
    const double low = range_.low + width * static_cast<double>(bin);
    const double cut = std::max({candidate.low - low, low + width - candidate.high, 0.0});
    error += static_cast<double>(counts_[bin]) * (step * step / 12 + weight_of_cuts * cut * cut);
  }
  return error;
}

Interval Histogram::best_range() const {
  constexpr int tries = 64;
  constexpr double shrinking = 0.96;
  Interval best = range_;
  double least_error = error_of(best);
  for (const auto end : {&Interval::high, &Interval::low, &Interval::high}) {
    Interval candidate = best;
    candidate.*end = range_.*end;
    for (int attempt = 0; attempt < tries; ++attempt, candidate.*end *= shrinking) {
      if (const double error = error_of(candidate); error < least_error) {
        least_error = error;
        best = candidate;
      }
    }
  }
  return best;
}

}  // namespace ingot::compiler
