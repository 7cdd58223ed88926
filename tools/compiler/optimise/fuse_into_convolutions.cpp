#include <algorithm>

#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/optimise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// The convolution that gives `x`, if it has no activation yet.
Producer linear_convolution(Rewriter& rewriter, Value x) {
  const Producer source = sole_origin(rewriter, x);
  const auto* conv = source.as<op::Conv>();
  return conv != nullptr && conv->activation.kind == ActivationKind::None ? source : Producer();
}

Value fuse_residual(Rewriter& rewriter, const Producer& sum) {
  Values sides = sum.inputs();
  if (sides[0].shape() != sides[1].shape()) {
    return {};
  }
  // Of two convolutions the later takes the sum, so that the order of work stays.
  std::sort(sides.begin(), sides.end(), [](Value a, Value b) { return a.id() > b.id(); });
  for (std::size_t side = 0; side < 2; ++side) {
    const Producer conv = linear_convolution(rewriter, sides[side]);
    if (conv.as<op::Conv>() != nullptr && conv.inputs().size() == 3) {
      Values inputs = conv.inputs();
      inputs.push_back(reshape(sides[1 - side], conv.output().shape()));
      return reshape(redo(conv, conv.node().op, inputs), sum.output().shape());
    }
  }
  return {};
}

std::optional<Activation> as_activation(const Producer& node, std::int64_t channels) {
  const auto* function = node.as<op::Unary>();
  if (node.is(UnaryFunction::Clamp)) {
    return Activation{ActivationKind::Clamp, function->alpha, function->beta};
  }
  if (node.is(UnaryFunction::HardSwish)) {
    return Activation{ActivationKind::HardSwish};
  }
  if (node.is(UnaryFunction::LeakyRelu)) {
    return Activation{ActivationKind::PRelu, 0, 0, std::vector<float>(channels, function->alpha)};
  }
  const auto slopes = node.is(BinaryFunction::PRelu)
                          ? per_channel(node.input(1), node.input(), channels)
                          : std::nullopt;
  return slopes ? std::optional(Activation{ActivationKind::PRelu, 0, 0, *slopes}) : std::nullopt;
}

/// The node's function of `x`, if the convolution that gives `x` can apply it.
Value activated(Rewriter& rewriter, const Producer& node, Value x) {
  const Producer source = linear_convolution(rewriter, x);
  if (source.as<op::Conv>() == nullptr) {
    return {};
  }
  const std::optional<Activation> activation = as_activation(node, source.output().size(-1));
  if (!activation) {
    return {};
  }
  op::Conv conv = *source.as<op::Conv>();
  conv.activation = *activation;
  return reshape(redo(source, conv, source.inputs()), x.shape());
}

Value fuse(Rewriter& rewriter, const Producer& node) {
  if (node.is(BinaryFunction::Add)) {
    return fuse_residual(rewriter, node);
  }
  // A function of each element can be applied before a concatenation, and a clamp before a maximum.
  const Producer source = rewriter.sole_producer(node.input());
  const auto* pool = source.as<op::Pool>();
  const bool commutes =
      (source.as<op::Concat>() != nullptr && node.as<op::Unary>() != nullptr) ||
      (pool != nullptr && pool->pooling == Pooling::Maximum && node.is(UnaryFunction::Clamp));
  if (!commutes) {
    return activated(rewriter, node, node.input());
  }
  Values parts;
  for (const Value part : source.inputs()) {
    if (!parts.emplace_back(activated(rewriter, node, part))) {
      return {};
    }
  }
  return redo(source, source.node().op, parts);
}

}  // namespace

void fuse_into_convolutions(Graph& graph) {
  Rewriter::apply(graph, fuse);
}

}  // namespace ingot::compiler
