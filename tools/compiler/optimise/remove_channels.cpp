// Training often leaves filters that give one value whatever the input, or that nothing reads.
// Tensors whose channels correspond one to one form a bundle. Where a bundle both starts and ends
// in convolutions that mix channels, it keeps only the channels that influence an output, and the
// value of each other channel joins the bias of its readers.

#include <algorithm>
#include <utility>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/tensor_sets.hpp"
#include "compiler/optimise/channel_flow.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/optimise/rewriter.hpp"

namespace ingot::compiler {
namespace {

/// Integers never come this low. In float, so small a part of a sum stays below its last bit unless
/// some value is 2^32 times its usual size.
constexpr double negligible = 0x1p-56;
/// Kernels take channels so many at a time, so a few more cost nothing.
constexpr std::size_t channel_group = 4;

struct Bundle {
  /// The convolutions that give its channels.
  std::vector<const Node*> sources;
  /// Whether something depends on the places of its channels.
  bool is_fixed = false;
  std::vector<bool> is_needed;
  /// The channels that stay; empty if all do.
  Shape kept;
};

class Pruner {
 public:
  explicit Pruner(const Graph& graph)
      : graph_(graph),
        sets_(graph),
        bundles_(graph.tensors.size()),
        traced_(trace_channels(graph)) {
    for (const Node& node : graph.nodes) {
      for (const std::size_t input : channelwise_inputs(graph, node)) {
        if (graph[node.inputs[input]].data == nullptr) {
          sets_.join(node.inputs[input], node.outputs[0]);
        }
      }
    }
    find_ends();
    find_needs();
    std::for_each(bundles_.begin(), bundles_.end(), choose_kept);
  }

  Value rebuild(const Producer& node, const Node& original) {
    const bool mixes = mixes_channels(original);
    const Bundle& read = bundle(original.inputs[0]);
    const Shape& kept = bundle(original.outputs[0]).kept;
    if (kept.empty() && (!mixes || read.kept.empty())) {
      return {};
    }
    Op op = original.op;
    Values inputs = node.inputs();
    if (mixes && !read.kept.empty()) {
      drop_columns(read, traced_[original.inputs[0]], inputs[1], inputs[2]);
    }
    if (!kept.empty()) {
      for (const std::size_t input : channelwise_inputs(graph_, original)) {
        if (graph_[original.inputs[input]].data != nullptr) {
          inputs[input] = take(inputs[input], kept, -1);
        }
      }
      narrow(op, inputs, kept);
    }
    return node.output().builder().add(op, inputs);
  }

 private:
  Bundle& bundle(TensorId id) { return bundles_[sets_.leader(id)]; }

  void find_ends() {
    for (const auto* ports : {&graph_.inputs, &graph_.outputs}) {
      for (const Port& port : *ports) {
        bundle(port.tensor).is_fixed = true;
      }
    }
    for (const Node& node : graph_.nodes) {
      std::vector<std::size_t> followed = channelwise_inputs(graph_, node);
      if (mixes_channels(node)) {
        followed.push_back(0);
        bundle(node.outputs[0]).sources.push_back(&node);
        bundle(node.outputs[0]).is_needed.resize(graph_[node.outputs[0]].shape.back());
      }
      const auto varies = [&](std::size_t input) {
        return graph_[node.inputs[input]].data == nullptr;
      };
      for (const TensorId output : node.outputs) {
        bundle(output).is_fixed |= std::none_of(followed.begin(), followed.end(), varies);
      }
      for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        bundle(node.inputs[input]).is_fixed |=
            std::find(followed.begin(), followed.end(), input) == followed.end() || !varies(input);
      }
    }
  }

  void find_needs() {
    std::vector<std::pair<Bundle*, std::size_t>> pending;
    const auto need = [&](Bundle& owner, std::size_t channel) {
      if (channel < owner.is_needed.size() && !owner.is_needed[channel]) {
        owner.is_needed[channel] = true;
        pending.emplace_back(&owner, channel);
      }
    };
    for (Bundle& each : bundles_) {
      for (std::size_t channel = 0; each.is_fixed && channel < each.is_needed.size(); ++channel) {
        need(each, channel);
      }
    }
    while (!pending.empty()) {
      const auto [owner, filter] = pending.back();
      pending.pop_back();
      for (const Node* source : owner->sources) {
        const TensorId image = source->inputs[0];
        const std::vector<double> each =
            influences(graph_, *source, traced_[image], static_cast<std::int64_t>(filter));
        const double least =
            negligible * std::min(1.0, *std::max_element(each.begin(), each.end()));
        for (std::size_t channel = 0; channel < each.size(); ++channel) {
          if (each[channel] > least) {
            need(bundle(image), channel);
          }
        }
      }
    }
  }

  static void choose_kept(Bundle& bundle) {
    const std::vector<bool>& is_needed = bundle.is_needed;
    const auto needed =
        static_cast<std::size_t>(std::count(is_needed.begin(), is_needed.end(), true));
    const std::size_t count =
        ((std::max<std::size_t>(needed, 1) - 1) / channel_group + 1) * channel_group;
    std::size_t spare = count - needed;
    for (std::size_t channel = 0; count < is_needed.size() && channel < is_needed.size();
         ++channel) {
      if (is_needed[channel] || spare != 0) {
        spare -= is_needed[channel] ? 0 : 1;
        bundle.kept.push_back(static_cast<std::int64_t>(channel));
      }
    }
  }

  static Value take(Value x, const Shape& kept, int axis) {
    return gather(x, x.builder().constant({static_cast<std::int64_t>(kept.size())}, kept), axis);
  }

  /// A spare channel may have lost some of its own inputs, so its weights become zero.
  static void drop_columns(const Bundle& read, const Channels& traced, Value& weights,
                           Value& bias) {
    Builder& builder = weights.builder();
    std::vector<float> values = weights.floats();
    const std::size_t depth = values.size() / bias.count();
    std::vector<double> sums(bias.count());
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (const std::size_t channel = index % read.is_needed.size(); !read.is_needed[channel]) {
        sums[index / depth] += traced.empty() ? 0 : values[index] * traced[channel].value;
        values[index] = 0;
      }
    }
    weights =
        take(convert(builder.constant(weights.shape(), values), weights.type()), read.kept, -1);
    // An integer bias wraps, as the sums that it joins do.
    const Value added = builder.constant(bias.shape(), sums);
    bias = bias +
           convert(bias.type() == Type::Float32 ? added : convert(added, Type::Int64), bias.type());
  }

  template <class T>
  static void keep(std::vector<T>& values, const Shape& kept) {
    for (std::size_t index = 0; !values.empty() && index < kept.size(); ++index) {
      values[index] = values[kept[index]];
    }
    values.resize(std::min(values.size(), kept.size()));
  }

  static void narrow(Op& op, Values& inputs, const Shape& kept) {
    const auto count = static_cast<std::int64_t>(kept.size());
    const auto keep_filters = [&](auto& conv) {
      conv.groups = std::min(conv.groups, count);
      inputs[1] = take(inputs[1], kept, 0);
      inputs[2] = take(inputs[2], kept, 0);
    };
    if (auto* real = std::get_if<op::Conv>(&op)) {
      keep_filters(*real);
      keep(real->activation.slopes, kept);
    } else if (auto* integer = std::get_if<op::Int8Conv>(&op)) {
      keep_filters(*integer);
      keep(integer->output.factors, kept);
    } else if (auto* reshaping = std::get_if<op::Reshape>(&op)) {
      reshaping->shape.back() = count;
    }
  }

  const Graph& graph_;
  TensorSets sets_;
  std::vector<Bundle> bundles_;
  std::vector<Channels> traced_;
};

}  // namespace

void remove_channels(Graph& graph) {
  const Graph original = graph;
  Pruner pruner(original);
  std::vector<const Node*> producers(original.tensors.size());
  for (const Node& node : original.nodes) {
    producers[node.outputs[0]] = &node;
  }
  Rewriter::apply(graph, [&](Rewriter& /*rewriter*/, const Producer& node) {
    return pruner.rebuild(node, *producers[node.output().id()]);
  });
}

}  // namespace ingot::compiler
