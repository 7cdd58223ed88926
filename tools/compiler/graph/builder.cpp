#include "compiler/graph/builder.hpp"

#include <algorithm>
#include <memory>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/float64.hpp"
#include "compiler/graph/infer.hpp"
#include "compiler/graph/lengths/symbols.hpp"
#include "compiler/graph/shortcuts.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"
#include "ingot/detail/base/elements.hpp"

namespace ingot::compiler {
namespace {

Tensor with_data(Value x) {
  if (!x.is_constant()) {
    refuse("a value of shape {} must be a constant, but depends on the model's input",
           to_string(x.shape()));
  }
  return {x.type(), x.shape(), x.builder().folder().data_of(x.id())};
}

template <class T>
std::vector<T> values_of(Value x) {
  const Tensor tensor = with_data(x);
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

bool may_be_out_of_range(const Op& op, const Values& inputs) {
  const auto* gather = std::get_if<op::Gather>(&op);
  const auto* scatter = std::get_if<op::Scatter>(&op);
  if (gather == nullptr && scatter == nullptr) {
    return false;
  }
  if (!inputs[1].is_constant()) {
    return true;
  }
  const std::int64_t size = inputs[0].size(gather != nullptr ? gather->axis : scatter->axis);
  const Shape indices = inputs[1].integers();
  return std::any_of(indices.begin(), indices.end(),
                     [&](std::int64_t index) { return index < -size || index >= size; });
}

}  // namespace

std::int64_t Value::size(int axis) const {
  return shape()[normalise_axis(axis, rank())];
}

bool Value::is_constant() const {
  return tensor().data != nullptr || builder_->folder_.deferred_node(id_) != nullptr;
}

std::vector<float> Value::floats() const {
  return values_of<float>(*this);
}

std::vector<double> Value::doubles() const {
  return values_of<double>(*this);
}

std::vector<std::int64_t> Value::integers() const {
  return values_of<std::int64_t>(*this);
}

Value Value::stored() const {
  return tensor().data != nullptr ? *this : builder_->new_tensor(with_data(*this));
}

bool are_constant(const Values& values) {
  return std::all_of(values.begin(), values.end(), [](Value x) { return x.is_constant(); });
}

Builder::Builder(Graph& graph) : graph_(graph), folder_(graph) {}

Symbols& Builder::symbols() {
  if (symbols_ == nullptr) {
    symbols_ = std::make_shared<Symbols>(*this);
  }
  return *symbols_;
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

Value Builder::state(std::string name, Array initial) {
  const Value values = constant(std::move(initial));
  const Value result = input(name, values.type(), values.shape());
  Port& port = graph_.inputs.back();
  port.source = Source::State;
  port.fed_by = graph_.outputs.size();
  port.initial = values.tensor().data;
  output(std::move(name), result);
  port.is_own_state = graph_.outputs.back().is_own_state = true;
  return result;
}

void Builder::update(Value state, Value next) {
  const auto port = std::find_if(graph_.inputs.begin(), graph_.inputs.end(), [&](const Port& one) {
    return one.is_own_state && one.tensor == state.id();
  });
  if (port == graph_.inputs.end()) {
    refuse("a tensor that is no state cannot be updated");
  }
  if (next.type() != state.type() || next.shape() != state.shape()) {
    refuse("state {} is {} {}, but its next value is {} {}", quote(port->name),
           name_of(state.type()), to_string(state.shape()), name_of(next.type()),
           to_string(next.shape()));
  }
  graph_.outputs[port->fed_by].tensor = next.id();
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

Builder::Guard::Guard(Value condition) : builder_(condition.builder()), outer_(builder_.guard_) {
  if (!condition.is_constant() || condition.integers().front() == 0) {
    builder_.guard_ = outer_ ? binary(BinaryFunction::And, outer_, condition) : condition;
  }
}

Type Builder::working_type(Type type) const {
  return type == Type::Float64 ? widest_float_ : (type == Type::Float16 ? Type::Float32 : type);
}

Values Builder::prepared(const Op& op, Values inputs) {
  const auto is_wide = [](Value x) { return x && x.type() == Type::Float64; };
  if (std::any_of(inputs.begin(), inputs.end(), is_wide)) {
    for (Value& x : inputs) {
      x = x && x.type() == Type::Float32 ? convert(x, Type::Float64) : x;
    }
  }
  // Weights and biases are packed.
  if (std::holds_alternative<op::Conv>(op) || std::holds_alternative<op::Int8Conv>(op)) {
    for (std::size_t index = 1; index < std::min<std::size_t>(inputs.size(), 3); ++index) {
      Value& x = inputs[index];
      x = x && x.is_constant() ? x.stored() : x;
    }
  }
  return inputs;
}

Values Builder::add_all(Op op, const Values& given) {
  Values inputs = prepared(op, given);
  std::vector<Tensor> outputs = infer(op, inputs);
  for (const Tensor& output : outputs) {
    check_size(output.type, output.shape);
  }
  if (outputs.front().count() == 0) {
    Values results;
    for (const Tensor& output : outputs) {
      // Only an LSTM over no time has an output that is not empty: the state that it was given.
      results.push_back(output.count() == 0 ? constant({output.type, output.shape})
                                            : inputs.back());
    }
    return results;
  }
  if (const Value result = outputs.size() == 1 ? shortcut(op, inputs, outputs.front()) : Value()) {
    return {result};
  }
  if (Values results = decompose_float64(op, inputs); !results.empty()) {
    return results;
  }
  if (guard_ && may_be_out_of_range(op, inputs)) {
    inputs[1] = select(guard_, inputs[1], scalar_like(inputs[1], 0));
  }
  return add_node(std::move(op), inputs, std::move(outputs));
}

Values Builder::add_node(Op op, const Values& inputs, std::vector<Tensor> outputs) {
  Node node{std::move(op), {}, {}, name_};
  for (const Value input : inputs) {
    node.inputs.push_back(input.id());
  }
  if (takes_counts(node) &&
      std::any_of(inputs.begin(), inputs.end(), [](Value x) { return x.count() == 0; })) {
    refuse("an empty tensor cannot stand beside a length that depends on the data");
  }
  Values results;
  const bool is_known = are_constant(inputs);
  if (is_known && !folder_.defers(node, outputs)) {
    const std::vector<Folder::Data> data = folder_.fold(node, outputs);
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      outputs[index].data = data[index];
      results.push_back(new_tensor(std::move(outputs[index])));
    }
    return results;
  }
  if (graph_.nodes.size() >= limits::graph_nodes) {
    refuse("the expanded graph has more nodes than the limit of {}", limits::graph_nodes);
  }
  for (Tensor& output : outputs) {
    results.push_back(new_tensor(std::move(output)));
    node.outputs.push_back(results.back().id());
  }
  if (is_known) {
    folder_.defer(node);
  }
  graph_.nodes.push_back(std::move(node));
  return results;
}

}  // namespace ingot::compiler
