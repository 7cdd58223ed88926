#include <algorithm>
#include <utility>

#include "compiler/graph/expressions.hpp"
#include "compiler/quantise/calibrate/stages.hpp"
#include "compiler/quantise/patterns.hpp"

namespace ingot::compiler {
namespace {

bool is_among(const std::string& name, const std::vector<std::string>& names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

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

bool is_finite(const Tensor& constant) {
  const Span<const float> values = view_as<float>(*constant.data);
  return std::all_of(values.begin(), values.end(), [](float x) { return std::isfinite(x); });
}

bool has_integer_form(const Graph& graph, const Producer& node) {
  if (graph[node.node().outputs[0]].type != Type::Float32) {
    return false;
  }
  if (only_moves(node) || node.as<op::Pool>() != nullptr || node.as<op::Resize>() != nullptr ||
      is_function_of_one(node)) {
    return true;
  }
  for (const TensorId id : node.node().inputs) {
    if (graph[id].data != nullptr && graph[id].type == Type::Float32 && !is_finite(graph[id])) {
      return false;
    }
  }
  if (const auto* conv = node.as<op::Conv>()) {
    // Padding must read as some byte of the frame.
    return !conv->window.is_padded() ||
           std::all_of(conv->border.begin(), conv->border.end(),
                       [](float byte) { return byte > -0.5F && byte < 255.5F; });
  }
  const auto* reduction = node.as<op::Reduce>();
  return (reduction != nullptr && reduction->reduction == Reduction::Mean) ||
         (node.as<op::Softmax>() != nullptr && !node.as<op::Softmax>()->log) ||
         node.is(BinaryFunction::Add) || node.is(BinaryFunction::Subtract) ||
         node.is(BinaryFunction::Multiply) || node.is(BinaryFunction::PRelu);
}

}  // namespace

std::vector<std::vector<std::size_t>> find_readers(const Graph& graph) {
  std::vector<std::vector<std::size_t>> readers(graph.tensors.size());
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    for (const TensorId input : graph.nodes[index].inputs) {
      readers[input].push_back(index);
    }
  }
  for (const Port& output : graph.outputs) {
    readers[output.tensor].push_back(graph.nodes.size());
  }
  return readers;
}

void split_convolutions(Graph& graph, const std::vector<std::string>& kept) {
  Rewriter::apply(graph, [&](Rewriter& /*rewriter*/, const Producer& node) {
    return node.as<op::Conv>() == nullptr || is_among(node.node().name, kept) ? Value()
                                                                              : split(node);
  });
}

std::vector<bool> choose_integer_nodes(Graph& graph, const std::vector<std::string>& kept,
                                       bool has_int8_ports) {
  Builder builder(graph);
  std::vector<bool> is_integer;
  std::vector<bool> holds_bytes(graph.tensors.size());
  for (const Node& each : graph.nodes) {
    const Producer node(builder, each);
    const bool reads_bytes = std::all_of(
        each.inputs.begin(), each.inputs.begin() + static_cast<std::ptrdiff_t>(data_inputs(node)),
        [&](TensorId id) { return holds_bytes[id] || graph[id].data != nullptr; });
    is_integer.push_back((reads_bytes || node.as<op::Conv>() != nullptr) &&
                         has_integer_form(graph, node) && !is_among(each.name, kept));
    holds_bytes[each.outputs[0]] = is_integer.back();
  }
  is_integer.push_back(has_int8_ports);
  const auto readers = find_readers(graph);
  for (std::size_t index = graph.nodes.size(); index-- > 0;) {
    const std::vector<std::size_t>& next = readers[graph.nodes[index].outputs[0]];
    is_integer[index] =
        is_integer[index] && (graph.nodes[index].as<op::Conv>() != nullptr ||
                              std::any_of(next.begin(), next.end(),
                                          [&](std::size_t reader) { return is_integer[reader]; }));
  }
  is_integer.back() = false;
  return is_integer;
}

}  // namespace ingot::compiler
