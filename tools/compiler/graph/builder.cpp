#include "compiler/graph/builder.hpp"

#include <algorithm>
#include <memory>

#include "compiler/evaluate.hpp"
#include "compiler/graph/expressions.hpp"
#include "compiler/graph/infer.hpp"
#include "compiler/graph/shortcuts.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"
#include "ingot/kernels/scalars.hpp"

namespace ingot::compiler {
namespace {

template <class T>
std::vector<T> values_of(const Tensor& tensor) {
  if (tensor.data == nullptr) {
    refuse("a value of shape {} must be a constant, but depends on the model's input",
           to_string(tensor.shape));
  }
  if (tensor.type == type_of<T>()) {
    const Span<const T> stored = view_as<T>(*tensor.data);
    return {stored.begin(), stored.end()};
  }
  std::vector<T> values(static_cast<std::size_t>(tensor.count()));
  for (std::size_t index = 0; index < values.size(); ++index) {
    detail::convert_element(tensor.data->data() + index * size_of(tensor.type), tensor.type,
                            reinterpret_cast<std::byte*>(&values[index]), type_of<T>());
  }
  return values;
}

/// Roughly how many operations one element of the output takes.
std::int64_t terms_per_element(const Op& op, const Values& inputs) {
  if (const auto* pool = std::get_if<op::Pool>(&op)) {
    return pool->window.y.size * pool->window.x.size;
  }
  if (const auto* resize = std::get_if<op::Resize>(&op)) {
    return resize->y.taps * resize->x.taps;
  }
  if (std::holds_alternative<op::Conv>(op) || std::holds_alternative<op::Recurrent>(op)) {
    return inputs[1].count() / inputs[1].size(0);
  }
  const bool reads_row =
      std::holds_alternative<op::MatMul>(op) || std::holds_alternative<op::TopK>(op);
  return reads_row ? inputs[0].size(-1) : 1;
}

}  // namespace

std::int64_t Value::size(int axis) const {
  return shape()[normalise_axis(axis, rank())];
}

std::vector<float> Value::floats() const {
  return values_of<float>(tensor());
}

std::vector<std::int64_t> Value::integers() const {
  return values_of<std::int64_t>(tensor());
}

Builder::Builder(Graph& graph)
    : graph_(graph), fold_budget_(limits::folded_bytes), work_budget_(limits::folding_work) {
  for (const Tensor& tensor : graph.tensors) {
    allow_folding(tensor.data == nullptr ? 0 : tensor.bytes());
  }
}

void Builder::allow_folding(std::int64_t stored_bytes) {
  fold_budget_ += limits::folded_per_stored_byte * stored_bytes;
  work_budget_ += limits::folding_work_per_stored_byte * stored_bytes;
}

void Builder::check_size(Type type, const Shape& shape) {
  if (shape.size() > limits::rank) {
    refuse("a tensor has rank {}; the limit is {}", shape.size(), limits::rank);
  }
  // An empty tensor's other sizes count too, as later arithmetic multiplies them.
  Shape sizes = shape;
  std::replace(sizes.begin(), sizes.end(), 0, 1);
  if (std::any_of(shape.begin(), shape.end(), [](std::int64_t size) { return size < 0; })) {
    refuse("shape {} has a negative size", to_string(shape));
  }
  if (Tensor{type, sizes}.bytes() > limits::tensor_bytes) {
    refuse("a {} tensor of shape {} is beyond the limit of {} MiB", name_of(type), to_string(shape),
           limits::tensor_bytes >> 20);
  }
}

Value Builder::new_tensor(Tensor tensor) {
  check_size(tensor.type, tensor.shape);
  graph_.tensors.push_back(std::move(tensor));
  return value(graph_.tensors.size() - 1);
}

Value Builder::input(std::string name, Type type, Shape shape) {
  const Value port = new_tensor({type, std::move(shape)});
  graph_.inputs.push_back({std::move(name), port.id()});
  return port;
}

void Builder::output(std::string name, Value value) {
  graph_.outputs.push_back({std::move(name), value.id()});
}

Value Builder::constant(Array array) {
  const Value result = new_tensor(
      {array.type, std::move(array.shape), std::make_shared<const Bytes>(std::move(array.bytes))});
  const auto stored = static_cast<std::int64_t>(result.tensor().data->size());
  if (stored != result.tensor().bytes()) {
    refuse("a {} constant of shape {} has {} bytes of data", name_of(array.type),
           to_string(result.shape()), stored);
  }
  return result;
}

Value Builder::scalar(Type type, double value) {
  Bytes bytes(size_of(type));
  detail::write_real(bytes.data(), type, value);
  return constant({type, {}, std::move(bytes)});
}

Values Builder::add_all(Op op, const Values& inputs) {
  std::vector<Tensor> outputs = infer(op, inputs);
  for (const Tensor& output : outputs) {
    check_size(output.type, output.shape);
  }
  Values results;
  if (outputs.front().count() == 0) {
    for (Tensor& output : outputs) {
      // Only an LSTM over no time has an output that is not empty: the state that it was given.
      results.push_back(output.count() == 0 ? constant({output.type, output.shape})
                                            : inputs.back());
    }
    return results;
  }
  if (const Value result = outputs.size() == 1 ? shortcut(op, inputs, outputs.front()) : Value()) {
    return {result};
  }
  if (std::all_of(inputs.begin(), inputs.end(), [](Value input) { return input.is_constant(); })) {
    return fold(op, inputs, std::move(outputs));
  }
  if (graph_.nodes.size() >= limits::graph_nodes) {
    refuse("the expanded graph has more nodes than the limit of {}", limits::graph_nodes);
  }
  Node node{std::move(op), {}, {}, name_};
  for (const Value input : inputs) {
    node.inputs.push_back(input.id());
  }
  for (Tensor& output : outputs) {
    results.push_back(new_tensor(std::move(output)));
    node.outputs.push_back(results.back().id());
  }
  graph_.nodes.push_back(std::move(node));
  return results;
}

void Builder::spend_on_folding(const Op& op, const Values& inputs,
                               const std::vector<Tensor>& outputs) {
  for (const Tensor& output : outputs) {
    fold_budget_ -= output.bytes();
  }
  if (fold_budget_ < 0) {
    refuse(
        "a constant of shape {} takes computed constants past the limit of {} MiB plus {} times "
        "the stored ones",
        to_string(outputs.front().shape), limits::folded_bytes >> 20,
        limits::folded_per_stored_byte);
  }
  work_budget_ -= element_count({outputs.front().count(), terms_per_element(op, inputs)});
  for (const Value input : inputs) {
    work_budget_ -= input.tensor().bytes();
  }
  if (work_budget_ < 0) {
    refuse("computing constants takes more work than the limit for a model of this size");
  }
}

Values Builder::fold(const Op& op, const Values& inputs, std::vector<Tensor> outputs) {
  if (std::holds_alternative<op::Reshape>(op)) {
    outputs.front().data = inputs.front().tensor().data;
    return {new_tensor(std::move(outputs.front()))};
  }
  spend_on_folding(op, inputs, outputs);
  Graph lone;
  Node& node = lone.nodes.emplace_back(Node{op, {}, {}, name_});
  for (const Value input : inputs) {
    node.inputs.push_back(lone.tensors.size());
    lone.tensors.push_back(input.tensor());
  }
  for (const Tensor& output : outputs) {
    node.outputs.push_back(lone.tensors.size());
    lone.outputs.push_back({"", lone.tensors.size()});
    lone.tensors.push_back(output);
  }
  Values results;
  for (Array& array : Evaluator(lone).run({})) {
    results.push_back(new_tensor({array.type, std::move(array.shape),
                                  std::make_shared<const Bytes>(std::move(array.bytes))}));
  }
  return results;
}

}  // namespace ingot::compiler
