#include "compiler/quantise/calibrate/channel_classes.hpp"

#include <algorithm>
#include <cmath>

namespace ingot::compiler {
namespace {

bool is_relu(float min, float max) {
  return min == 0 && max == INFINITY;
}

std::vector<std::size_t> first_channels(const Observations& seen) {
  std::vector<std::size_t> firsts{0};
  for (const Channels& channels : seen) {
    firsts.push_back(firsts.back() + channels.size());
  }
  return firsts;
}

}  // namespace

ChannelClasses::ChannelClasses(Builder& builder, const Roles& roles, const Observations& seen)
    : graph_(builder.graph()),
      links_(graph_),
      firsts_(first_channels(seen)),
      channels_(firsts_.back()),
      groups_(graph_),
      is_fixed_(firsts_.back()) {
  for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
    const Node& node = graph_.nodes[index];
    const auto* conv = roles.is_integer[index] ? node.as<op::Conv>() : nullptr;
    if (conv != nullptr) {
      const Activation& activation = conv->activation;
      if (activation.kind != ActivationKind::None && !is_relu(activation.min, activation.max)) {
        fix(node.outputs[0]);
      }
      if (!is_activation(graph_, node.inputs[0])) {
        fix(node.inputs[0]);
      }
    } else if (!roles.is_integer[index] || !passes_through(Producer(builder, node))) {
      for (const TensorId id : node.inputs) {
        fix(id);
      }
      for (const TensorId id : node.outputs) {
        if (roles.is_integer[index]) {
          fix(id);
        }
      }
    }
  }
  for (const Port& input : graph_.inputs) {
    if (input.source == Source::State || roles.is_integer.back()) {
      fix(input.tensor);
    }
  }
  for (const Port& output : graph_.outputs) {
    fix(output.tensor);
  }
  for (std::size_t channel = 0; channel < is_fixed_.size(); ++channel) {
    if (is_fixed_[channel]) {
      is_fixed_[channels_.leader(channel)] = true;
    }
  }
}

bool ChannelClasses::passes_through(const Producer& node) {
  const auto* unary = node.as<op::Unary>();
  const auto* reduction = node.as<op::Reduce>();
  if (node.is(UnaryFunction::LeakyRelu) || node.is(UnaryFunction::HardSwish) ||
      (node.is(UnaryFunction::Clamp) && is_relu(unary->alpha, unary->beta)) ||
      node.as<op::Pool>() != nullptr || node.as<op::Resize>() != nullptr ||
      (reduction != nullptr && reduction->last < node.input().rank())) {
    return join_all(node.input(), node.output());
  }
  return node.as<op::Binary>() != nullptr ? passes_through_binary(node)
                                          : passes_through_movement(node);
}

bool ChannelClasses::passes_through_movement(const Producer& node) {
  const Value x = node.input();
  const Value result = node.output();
  if (x.rank() == 0 || result.rank() == 0) {
    return false;
  }
  if (const auto* slice = node.as<op::Slice>()) {
    return join(result, x, slice->starts.back(), slice->steps.back());
  }
  if (const auto* concat = node.as<op::Concat>()) {
    std::int64_t first = 0;
    for (const Value part : node.inputs()) {
      if (!join(part, result, first)) {
        return false;
      }
      first += concat->axis == result.rank() - 1 ? part.size(-1) : 0;
    }
    return true;
  }
  const auto* transpose = node.as<op::Transpose>();
  return (node.as<op::Reshape>() != nullptr || node.as<op::Expand>() != nullptr ||
          (transpose != nullptr && transpose->perm.back() == x.rank() - 1) ||
          (node.as<op::Pad>() != nullptr && uniform_value(node.input(1)) == 0.0F)) &&
         join_all(x, result);
}

bool ChannelClasses::passes_through_binary(const Producer& node) {
  Value a = node.input(0);
  Value b = node.input(1);
  if (node.is(BinaryFunction::Add) || node.is(BinaryFunction::Subtract)) {
    return join_all(a, node.output()) && join_all(b, node.output());
  }
  // Of a product, the gate keeps its values, as squeeze-and-excite's must.
  const auto is_gate = [&](Value x) {
    const std::optional<std::size_t> maker = links_.makers[x.id()];
    return x.count() < node.output().count() || x.is_constant() ||
           (maker && graph_.nodes[*maker].as<op::Unary>() != nullptr);
  };
  if (node.is(BinaryFunction::Multiply) && is_gate(a) && b.count() >= a.count() &&
      !b.is_constant()) {
    std::swap(a, b);
  }
  fix(b.id());
  return (node.is(BinaryFunction::Multiply) || node.is(BinaryFunction::PRelu)) &&
         join_all(a, node.output());
}

bool ChannelClasses::join(Value part, Value whole, std::int64_t first, std::int64_t step) {
  if (!is_activation(graph_, part.id()) || !is_activation(graph_, whole.id())) {
    return false;
  }
  for (std::int64_t channel = 0; channel < part.size(-1); ++channel) {
    channels_.join(firsts_[whole.id()] + first + step * channel, firsts_[part.id()] + channel);
  }
  groups_.join(whole.id(), part.id());
  return true;
}

bool ChannelClasses::join_all(Value a, Value b) {
  return a.rank() != 0 && b.rank() != 0 && a.size(-1) == b.size(-1) && join(a, b);
}

void ChannelClasses::fix(TensorId tensor) {
  for (std::size_t channel = firsts_[tensor]; channel < firsts_[tensor + 1]; ++channel) {
    is_fixed_[channel] = true;
  }
}

}  // namespace ingot::compiler
