#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

class Builder;

/// A tensor of a graph under construction.
class Value {
 public:
  Value() = default;
  Value(Builder& builder, TensorId id) : builder_(&builder), id_(id) {}

  /// False for an absent optional input.
  explicit operator bool() const { return builder_ != nullptr; }
  Builder& builder() const { return *builder_; }
  TensorId id() const { return id_; }

  const Tensor& tensor() const;
  Type type() const { return tensor().type; }
  const Shape& shape() const { return tensor().shape; }
  int rank() const { return static_cast<int>(shape().size()); }
  /// A negative axis counts from the end. Refuses one that is out of range.
  std::int64_t size(int axis) const;
  std::int64_t count() const { return tensor().count(); }

  bool is_constant() const { return tensor().data != nullptr; }
  /// The values of a constant, converted. Refuses a tensor that is not constant.
  std::vector<float> floats() const;
  std::vector<std::int64_t> integers() const;

 private:
  Builder* builder_ = nullptr;
  TensorId id_ = 0;
};

using Values = std::vector<Value>;

/// Appends to a graph. It infers every shape, refuses what does not fit, evaluates nodes whose
/// inputs are all constant, and leaves out nodes that change nothing or touch empty tensors.
class Builder {
 public:
  explicit Builder(Graph& graph);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Graph& graph() const { return graph_; }
  Value value(TensorId id) { return {*this, id}; }

  /// Names the nodes added from now on.
  void set_name(std::string name) { name_ = std::move(name); }

  Value input(std::string name, Type type, Shape shape);
  void output(std::string name, Value value);

  Value constant(Array array);
  template <class T>
  Value constant(Shape shape, const std::vector<T>& values) {
    return constant(Array::of(std::move(shape), values));
  }
  /// A constant of rank 0.
  Value scalar(Type type, double value);

  /// Adds a node and returns its first output, or all of them.
  Value add(Op op, const Values& inputs) { return add_all(std::move(op), inputs).front(); }
  Values add_all(Op op, const Values& inputs);

  /// Raises the limits on folding, for constants of this size that a file really holds.
  void allow_folding(std::int64_t stored_bytes);

  /// Refuses a tensor that is beyond the limits. Call it before building a large constant.
  static void check_size(Type type, const Shape& shape);

 private:
  Value new_tensor(Tensor tensor);
  void spend_on_folding(const Op& op, const Values& inputs, const std::vector<Tensor>& outputs);
  Values fold(const Op& op, const Values& inputs, std::vector<Tensor> outputs);

  Graph& graph_;
  std::string name_;
  std::int64_t fold_budget_;
  std::int64_t work_budget_;
};

inline const Tensor& Value::tensor() const {
  return builder_->graph()[id_];
}

}  // namespace ingot::compiler
