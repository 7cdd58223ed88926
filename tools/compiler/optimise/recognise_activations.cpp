#include <cmath>

#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/optimise/rewriter.hpp"

namespace ingot::compiler {
namespace {

/// Allows for the last digit of a constant that an exporter has rounded.
bool is_near(float value, double wanted) {
  return std::fabs(value - wanted) <= 2e-6 * std::fabs(wanted);
}

/// The number that a node applies to each element of its first input.
std::optional<float> number_of(const Producer& node, BinaryFunction function) {
  const bool fits = node.is(function) && node.input().shape() == node.output().shape();
  return fits ? uniform_value(node.input(1)) : std::nullopt;
}

/// A product of tensors and a number, however it was bracketed.
struct Factors {
  Values tensors;
  float number = 1;

  void include(Rewriter& rewriter, const Producer& node, int depth) {
    const auto descend = [&](Value x) {
      const Producer source = rewriter.sole_producer(x);
      depth > 0 && is_product(source) ? include(rewriter, source, depth - 1) : tensors.push_back(x);
    };
    descend(node.input());
    if (const auto divisor = number_of(node, BinaryFunction::Divide)) {
      number /= *divisor;
    } else if (const auto factor = number_of(node, BinaryFunction::Multiply)) {
      number *= *factor;
    } else {
      descend(node.input(1));
    }
  }

  static bool is_product(const Producer& node) {
    return node.is(BinaryFunction::Multiply) || number_of(node, BinaryFunction::Divide);
  }
};

/// number x gate as a hard sigmoid, if the gate is clamp(x + shift, 0, 1 / number).
std::optional<op::Unary> as_hard_sigmoid(Rewriter& rewriter, Value gate, float number, Value& x) {
  const Producer last = rewriter.producer(gate);
  const auto* function = last.as<op::Unary>();
  if (last.is(UnaryFunction::HardSigmoid) && number == 1) {
    x = last.input();
    return *function;
  }
  if (!last.is(UnaryFunction::Clamp) || function->alpha != 0 ||
      !is_near(function->beta * number, 1)) {
    return std::nullopt;
  }
  const Producer sum = rewriter.producer(last.input());
  const std::optional<float> shift = number_of(sum, BinaryFunction::Add);
  x = shift ? sum.input() : last.input();
  return op::Unary{UnaryFunction::HardSigmoid, number, shift.value_or(0) * number};
}

/// Whether the gate is erf(x / sqrt(2)) + 1.
bool is_normal_gate(Rewriter& rewriter, Value gate, Value x) {
  const Producer sum = rewriter.producer(gate);
  if (number_of(sum, BinaryFunction::Add) != 1.0F) {
    return false;
  }
  const Producer erf = rewriter.producer(sum.input());
  const Producer scaling = erf.is(UnaryFunction::Erf) ? rewriter.producer(erf.input()) : Producer();
  if (!Factors::is_product(scaling)) {
    return false;
  }
  Factors argument;
  argument.include(rewriter, scaling, 0);
  return argument.tensors.size() == 1 && argument.tensors[0].id() == x.id() &&
         is_near(argument.number, std::sqrt(0.5));
}

/// number x x x gate, as one function of x.
Value gated(Rewriter& rewriter, Value x, Value gate, float number) {
  const Producer last = rewriter.producer(gate);
  if (last.is(UnaryFunction::Sigmoid) && last.input().id() == x.id() && number == 1) {
    return unary(UnaryFunction::Swish, x);
  }
  if (number == 0.5F && is_normal_gate(rewriter, gate, x)) {
    return unary(UnaryFunction::Gelu, x);
  }
  Value argument;
  const std::optional<op::Unary> hard = as_hard_sigmoid(rewriter, gate, number, argument);
  const bool is_hard_swish =
      hard && argument.id() == x.id() && is_near(hard->alpha, 1.0 / 6) && is_near(hard->beta, 0.5);
  return is_hard_swish ? unary(UnaryFunction::HardSwish, x) : Value();
}

Value recognise(Rewriter& rewriter, const Producer& node) {
  if (!Factors::is_product(node) || node.output().type() != Type::Float32) {
    return {};
  }
  Factors factors;
  factors.include(rewriter, node, 1);
  const Values& tensors = factors.tensors;
  if (tensors.size() == 2) {
    const Value found = gated(rewriter, tensors[0], tensors[1], factors.number);
    return found ? found : gated(rewriter, tensors[1], tensors[0], factors.number);
  }
  Value x;
  const std::optional<op::Unary> hard =
      tensors.size() == 1 ? as_hard_sigmoid(rewriter, tensors[0], factors.number, x) : std::nullopt;
  return hard ? rewriter.builder().add(*hard, {x}) : Value();
}

}  // namespace

void recognise_activations(Graph& graph) {
  Rewriter::apply(graph, recognise);
}

}  // namespace ingot::compiler
