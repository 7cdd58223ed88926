#include <algorithm>
#include <utility>

#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/rewriter.hpp"
#include "compiler/quantise/calibrate/roles.hpp"

namespace ingot::compiler {
namespace {

Value activated(Value x, const Activation& activation) {
  const std::vector<float>& slopes = activation.slopes;
  switch (activation.kind) {
    case ActivationKind::Clamp:
      return unary(UnaryFunction::Clamp, x, activation.min, activation.max);
    case ActivationKind::HardSwish:
      return unary(UnaryFunction::HardSwish, x);
    case ActivationKind::PRelu:
      return binary(BinaryFunction::PRelu, x, x.builder().constant({x.size(-1)}, slopes));
    default:
      return x;
  }
}

Value split(const Producer& node) {
  op::Conv conv = *node.as<op::Conv>();
  Values inputs = node.inputs();
  const Value residual = inputs.size() == 4 ? inputs[3] : Value();
  inputs.resize(3);
  if (std::exchange(conv.planar, false)) {
    inputs[0] = transpose(inputs[0], {0, 2, 3, 1});
  }
  const bool keeps_activation = !residual && conv.activation.kind == ActivationKind::Clamp;
  const Activation later = keeps_activation ? Activation() : std::exchange(conv.activation, {});
  const Value sums = inputs[0].builder().add(conv, inputs);
  return activated(residual ? sums + residual : sums, later);
}

}  // namespace

void split_convolutions(Graph& graph, const std::vector<std::string>& kept) {
  Rewriter::apply(graph, [&](Rewriter& /*rewriter*/, const Producer& node) {
    const bool is_kept = std::find(kept.begin(), kept.end(), node.node().name) != kept.end();
    return node.as<op::Conv>() == nullptr || is_kept ? Value() : split(node);
  });
}

}  // namespace ingot::compiler
