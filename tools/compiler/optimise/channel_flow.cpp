#include "compiler/optimise/channel_flow.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/evaluate.hpp"
#include "compiler/graph/fixed_point.hpp"
#include "ingot/detail/base/elements.hpp"
#include "ingot/detail/format/requantise.hpp"

namespace ingot::compiler {
namespace {

/// Swings from this to its inverse count as 1, so that estimates do not drift from layer to layer.
constexpr double least_ordinary = 0x1p-24;

struct Filtering {
  Window window;
  std::int64_t groups = 0;
  double border = 0;
};

/// No groups unless the node is a convolution of channels-last pixels with one border for all.
Filtering filtering_of(const Node& node) {
  if (const auto* conv = node.as<op::Conv>(); conv != nullptr && !conv->planar) {
    return {conv->window, conv->border.empty() ? conv->groups : 0};
  }
  if (const auto* conv = node.as<op::Int8Conv>(); conv != nullptr && conv->border.size() == 1) {
    return {conv->window, conv->groups, static_cast<double>(conv->border.front())};
  }
  return {};
}

/// Null unless the node pools, in whatever type.
const op::Pool* pool_of(const Node& node) {
  if (const auto* narrow = node.as<op::Int8Pool>()) {
    return &narrow->pool;
  }
  const auto* wide = node.as<op::Int16Pool>();
  return wide == nullptr ? node.as<op::Pool>() : &wide->pool;
}

std::int64_t channel_count(const Tensor& tensor) {
  return tensor.shape.empty() ? 1 : tensor.shape.back();
}

/// The largest magnitude among one filter's weights for each channel.
std::vector<double> largest_weights(const Tensor& weights, std::int64_t filter) {
  const std::int64_t depth = element_count(weights.shape, 1, 4);
  std::vector<double> largest(weights.shape[3]);
  const auto scan = [&](auto values) {
    for (std::int64_t tap = filter * depth; tap < (filter + 1) * depth; tap += weights.shape[3]) {
      for (std::size_t channel = 0; channel < largest.size(); ++channel) {
        const double size = std::abs(static_cast<double>(values[tap + channel]));
        largest[channel] = std::isnan(size) ? INFINITY : std::max(largest[channel], size);
      }
    }
  };
  weights.type == Type::Int8 ? scan(view_as<std::int8_t>(*weights.data))
                             : scan(view_as<float>(*weights.data));
  return largest;
}

/// Whether no input can move the filter's sum far enough to change its output.
bool is_stuck(const Graph& graph, const Node& node, const FixedPoint& fixed, std::int64_t filter) {
  const Tensor& weights = graph[node.inputs[1]];
  const std::int64_t depth = element_count(weights.shape, 1, 4);
  const std::int8_t* first = view_as<std::int8_t>(*weights.data).data() + filter * depth;
  const std::int64_t most = graph[node.inputs[0]].type == Type::Int16 ? INT16_MAX : INT8_MAX;
  std::int64_t lowest = view_as<std::int32_t>(*graph[node.inputs[2]].data)[filter];
  std::int64_t highest = lowest;
  for (const std::int8_t weight : Span<const std::int8_t>(first, depth)) {
    lowest += weight * (weight < 0 ? most : -most - 1);
    highest += weight * (weight < 0 ? -most - 1 : most);
  }
  // The sums of a narrowed input are proved to fit only for the values that it can have.
  if (std::max(-lowest, highest) > INT32_MAX >> fixed.requantise16.boost()) {
    return false;
  }
  const detail::Requantiser16 requantise(fixed.requantise16);
  return requantise(static_cast<detail::Sum>(lowest), fixed.multipliers[filter]) ==
         requantise(static_cast<detail::Sum>(highest), fixed.multipliers[filter]);
}

class Tracer {
 public:
  explicit Tracer(const Graph& graph) : graph_(graph), traced_(graph_.tensors.size()) {}

  std::vector<Channels> trace() && {
    for (const Node& node : graph_.nodes) {
      if (may_be_known(node)) {
        traced_[node.outputs[0]] = trace(node);
      }
    }
    return std::move(traced_);
  }

 private:
  /// Only weights tell anything about a channel, so no more channels are traced than there are
  /// filters, however long a tensor's last axis is.
  bool may_be_known(const Node& node) const {
    const std::vector<std::size_t> inputs = channelwise_inputs(graph_, node);
    return mixes_channels(node) || std::any_of(inputs.begin(), inputs.end(), [&](std::size_t at) {
             return filtering_of(node).groups != 0 || !traced_[node.inputs[at]].empty();
           });
  }

  Channel channel(TensorId id, std::int64_t index) const {
    return traced_[id].empty() ? Channel() : traced_[id][index];
  }

  double swing_of(const Node& node, std::int64_t index) const {
    const TensorId image = node.inputs[0];
    if (mixes_channels(node)) {
      const std::vector<double> each = influences(graph_, node, traced_[image], index);
      return *std::max_element(each.begin(), each.end());
    }
    if (filtering_of(node).groups != 0) {
      return channel(image, index).swing * largest_weights(graph_[node.inputs[1]], index).front();
    }
    if (!is_elementwise(node)) {
      return channel(image, index).swing;
    }
    // A function may magnify the least change.
    const std::int64_t count = channel_count(graph_[node.outputs[0]]);
    return std::all_of(node.inputs.begin(), node.inputs.end(),
                       [&](TensorId id) {
                         return graph_[id].data != nullptr || (channel_count(graph_[id]) == count &&
                                                               channel(id, index).swing == 0);
                       })
               ? 0
               : 1;
  }

  /// Whether evaluating the node keeps the total work to a few seconds.
  bool affords(const Node& node) {
    const op::Pool* pool = pool_of(node);
    std::int64_t terms = pool == nullptr ? 1 : pool->window.y.size * pool->window.x.size;
    if (filtering_of(node).groups != 0) {
      terms = element_count(graph_[node.inputs[1]].shape, 1, 4);
    }
    constexpr double per_element = 16;
    work_left_ -= static_cast<double>(graph_[node.outputs[0]].count()) *
                      (static_cast<double>(terms) + per_element) +
                  per_element * static_cast<double>(graph_[node.inputs[0]].count());
    return work_left_ > 0;
  }

  Channels trace(const Node& node) {
    const Tensor& output = graph_[node.outputs[0]];
    const auto* real = node.as<op::Conv>();
    const auto* integer = node.as<op::Int8Conv>();
    const bool requantises = integer != nullptr && output.type != Type::Int32;
    const FixedPoint fixed = requantises ? fixed_point(integer->output) : FixedPoint();
    Channels channels(channel_count(output));
    for (std::int64_t index = 0; index < channel_count(output); ++index) {
      double swing =
          requantises && is_stuck(graph_, node, fixed, index) ? 0 : swing_of(node, index);
      if (real != nullptr && node.inputs.size() == 4) {
        swing += channel(node.inputs[3], index).swing;
      }
      if (real != nullptr && real->activation.kind == ActivationKind::PRelu) {
        swing *= std::max(1.0F, std::abs(real->activation.slopes[index]));
      }
      channels[index].swing = snapped(swing, output.type);
    }
    if (std::any_of(channels.begin(), channels.end(), [](Channel c) { return c.swing < 1; })) {
      if (!affords(node)) {
        return {};
      }
      find_values(evaluate(node), channels);
    }
    const auto is_ordinary = [](Channel c) { return c.swing == 1; };
    return std::all_of(channels.begin(), channels.end(), is_ordinary) ? Channels() : channels;
  }

  static double snapped(double swing, Type type) {
    const bool is_extreme = swing < least_ordinary || swing > 1 / least_ordinary;
    return swing == 0 || (type == Type::Float32 && is_extreme) ? swing : 1;
  }

  /// The node's output when each channel of its inputs has its `value` throughout.
  Array evaluate(const Node& node) const {
    Graph lone{{}, {{node.op}}};
    std::vector<Array> arrays;
    for (const TensorId id : node.inputs) {
      const Tensor& tensor = graph_[id];
      if (tensor.data == nullptr) {
        lone.inputs.push_back({"", lone.tensors.size()});
        Array& array = arrays.emplace_back(Array{tensor.type, tensor.shape, Bytes(tensor.bytes())});
        for (std::int64_t index = 0; index < tensor.count(); ++index) {
          detail::write_real(&array.bytes[index * size_of(tensor.type)], tensor.type,
                             channel(id, index % channel_count(tensor)).value);
        }
      }
      lone.nodes[0].inputs.push_back(lone.tensors.size());
      lone.tensors.push_back(tensor);
    }
    lone.nodes[0].outputs = {lone.tensors.size()};
    lone.outputs = {{"", lone.tensors.size()}};
    lone.tensors.push_back(graph_[node.outputs[0]]);
    return Evaluator(lone).run(arrays).front();
  }

  /// Padding, or a constant that differs from pixel to pixel, can make a quiet channel vary.
  static void find_values(const Array& output, Channels& channels) {
    const std::size_t size = size_of(output.type);
    for (std::size_t index = 0; index < output.bytes.size() / size; ++index) {
      Channel& channel = channels[index % channels.size()];
      if (channel.swing >= 1) {
        continue;
      }
      const double value = detail::read_real(&output.bytes[index * size], output.type);
      channel.value = index < channels.size() ? value : channel.value;
      const double gap = std::isfinite(value) ? std::abs(value - channel.value) : 1;
      channel.swing = snapped(std::max(channel.swing, gap), output.type);
      channel.value = channel.swing < 1 ? channel.value : 0;
    }
  }

  const Graph& graph_;
  std::vector<Channels> traced_;
  double work_left_ = 0x1p31;
};

}  // namespace

bool mixes_channels(const Node& node) {
  return filtering_of(node).groups == 1;
}

std::vector<std::size_t> channelwise_inputs(const Graph& graph, const Node& node) {
  const std::int64_t count = channel_count(graph[node.outputs[0]]);
  const auto has_each_channel = [&](std::size_t input) {
    return !graph[node.inputs[input]].shape.empty() &&
           channel_count(graph[node.inputs[input]]) == count;
  };
  std::vector<std::size_t> inputs;
  if (const std::int64_t groups = filtering_of(node).groups; groups != 0) {
    const bool is_depthwise = groups > 1 && groups == count && has_each_channel(0);
    if (is_depthwise) {
      inputs.push_back(0);
    }
    if (node.inputs.size() == 4 && (is_depthwise || groups == 1)) {
      inputs.push_back(3);
    }
  } else if (is_elementwise(node) || node.as<op::Reshape>() != nullptr ||
             pool_of(node) != nullptr || node.as<op::Int16Resize>() != nullptr ||
             node.as<op::Resize>() != nullptr || node.as<op::Int8Resize>() != nullptr ||
             (node.as<op::Reduce>() != nullptr &&
              node.as<op::Reduce>()->reduction == Reduction::Mean)) {
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      if (has_each_channel(input) && !graph[node.outputs[0]].shape.empty()) {
        inputs.push_back(input);
      }
    }
  }
  return inputs;
}

std::vector<Channels> trace_channels(const Graph& graph) {
  return Tracer(graph).trace();
}

std::vector<double> influences(const Graph& graph, const Node& node, const Channels& input,
                               std::int64_t filter) {
  const Filtering filtering = filtering_of(node);
  std::vector<double> each = largest_weights(graph[node.inputs[1]], filter);
  for (std::size_t index = 0; index < input.size(); ++index) {
    const double at_edges =
        filtering.window.is_padded() ? input[index].value - filtering.border : 0;
    const double swing = std::max(input[index].swing, std::abs(at_edges));
    each[index] = std::isinf(each[index]) ? each[index] : each[index] * swing;
  }
  return each;
}

}  // namespace ingot::compiler
