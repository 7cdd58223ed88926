#include <algorithm>
#include <vector>

#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/optimise/rewriter.hpp"

namespace ingot::compiler {
namespace {

/// Leaves those of one part, if there is a value for each filter.
template <class T>
void keep_part(std::vector<T>& values, std::int64_t first, std::int64_t count) {
  if (values.size() > 1) {
    values = {values.begin() + first, values.begin() + first + count};
  }
}

void keep_filters(op::Conv& conv, std::int64_t first, std::int64_t count) {
  keep_part(conv.activation.slopes, first, count);
}

void keep_filters(op::Int8Conv& conv, std::int64_t first, std::int64_t count) {
  keep_part(conv.output.factors, first, count);
}

/// How many filters stay within both limits.
std::int64_t most_filters(const Producer& node, const Window& window, const Options& options) {
  const Value weights = node.input(1);
  const Value output = node.output();
  const std::int64_t filters = weights.size(0);
  const std::int64_t depth = weights.count() / filters;
  const std::int64_t pixels = output.count() / filters;
  std::int64_t most = filters;
  if (options.slice_work) {
    // Winograd's method takes up to four rows of floats at once.
    const bool is_tiled = detail::is_float(weights.type()) && window.y.size == 3 &&
                          window.y.stride == 1 && weights.size(3) > 1;
    const std::int64_t row = output.rank() > 2 ? output.size(-2) : 1;
    const std::int64_t piece = std::min(pixels, row * (is_tiled ? 4 : 1));
    most = std::min(most, *options.slice_work / (piece * depth));
  }
  if (options.staging_bytes != 0 && pixels > 1) {
    // Packing adds a bias and a multiplier to each filter, and may pad its depth.
    constexpr std::int64_t overhead = 8;
    const std::int64_t bytes = weights.tensor().bytes() / filters;
    const std::int64_t fitting = options.staging_bytes / (bytes + bytes / 8 + overhead);
    most = fitting < 4 ? most : std::min(most, fitting);
  }
  return most;
}

template <class Convolution>
Value split_filters(const Producer& node, const Convolution& conv, const Options& options) {
  const Values inputs = node.inputs();
  const std::int64_t filters = inputs[1].size(0);
  const std::int64_t most = most_filters(node, conv.window, options);
  // A part is whole groups, or else a multiple of the filters that kernels take together.
  constexpr std::int64_t widest_tile = 16;
  std::int64_t unit = conv.groups == 1 ? widest_tile : filters / conv.groups;
  while (conv.groups == 1 && unit > std::max<std::int64_t>(most, 1)) {
    unit /= 2;
  }
  const std::int64_t stride = std::max(most / unit * unit, unit);
  if (most >= filters || stride >= filters) {
    return {};
  }
  Values parts;
  for (std::int64_t first = 0; first < filters; first += stride) {
    const std::int64_t count = std::min(stride, filters - first);
    Convolution part = conv;
    keep_filters(part, first, count);
    Values own = inputs;
    if (conv.groups != 1) {
      const std::int64_t channels = inputs[1].size(3);
      part.groups = count / unit;
      keep_part(part.border, first / unit * channels, part.groups * channels);
      own[0] = slice(own[0], -1, first / unit * channels, part.groups * channels);
    }
    for (std::size_t index = 1; index < own.size(); ++index) {
      own[index] = slice(own[index], index < 3 ? 0 : -1, first, count);
    }
    parts.push_back(inputs[0].builder().add(part, own));
  }
  return concat(parts, -1);
}

}  // namespace

void split_layers(Graph& graph, const Options& options) {
  if (!options.slice_work && options.staging_bytes == 0) {
    return;
  }
  Rewriter::apply(graph, [&](Rewriter& /*rewriter*/, const Producer& node) {
    if (const auto* conv = node.as<op::Conv>()) {
      return conv->planar && conv->groups != 1 ? Value() : split_filters(node, *conv, options);
    }
    const auto* conv = node.as<op::Int8Conv>();
    return conv == nullptr ? Value() : split_filters(node, *conv, options);
  });
}

}  // namespace ingot::compiler
