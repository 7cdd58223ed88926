#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "compiler/graph/folder.hpp"
#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

class Builder;
class Symbols;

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

  /// Whether its values are known now, be they stored or deferred.
  bool is_constant() const;
  /// The values of a constant, converted. Refuses a tensor that is not constant.
  std::vector<float> floats() const;
  std::vector<double> doubles() const;
  std::vector<std::int64_t> integers() const;
  /// A constant whose tensor holds its data, even if this one is deferred.
  Value stored() const;

 private:
  Builder* builder_ = nullptr;
  TensorId id_ = 0;
};

using Values = std::vector<Value>;

bool are_constant(const Values& values);

/// Appends to a graph. It infers every shape, refuses what does not fit, evaluates nodes whose
/// inputs are all constant, and leaves out nodes that change nothing or touch empty tensors.
/// Float32 inputs beside a Float64 one are widened.
class Builder {
 public:
  /// While it lives, the nodes that are added matter only to a run in which a Bool of rank 0 is
  /// true. In any other run they are still computed, but none of their indices is out of range.
  class Guard {
   public:
    explicit Guard(Value condition);
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() { builder_.guard_ = outer_; }

   private:
    Builder& builder_;
    Value outer_;
  };

  explicit Builder(Graph& graph);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Graph& graph() const { return graph_; }
  Value value(TensorId id) { return {*this, id}; }

  /// Names the nodes added from now on.
  void set_name(std::string name) { name_ = std::move(name); }

  Value input(std::string name, Type type, Shape shape);
  void output(std::string name, Value value);

  /// A state of the model's own, as a run finds it. It starts at `initial`, whose bytes are stored
  /// values whatever they stand for. It adds a port to each of the graph's lists; the plan has it
  /// behind the ordinary inputs, and has no output for it.
  Value state(std::string name, Array initial);
  /// Makes `next` what the next run finds in a state, which otherwise keeps its values. The last
  /// call counts, and `state` itself still stands for the old values.
  void update(Value state, Value next);

  Value constant(Array array);
  template <class T>
  Value constant(Shape shape, const std::vector<T>& values) {
    return constant(Array::of(std::move(shape), values));
  }
  /// A constant of rank 0.
  Value scalar(Type type, double value);

  /// Adds a node and returns its first output, or all of them.
  Value add(Op op, const Values& inputs) { return add_all(std::move(op), inputs).front(); }
  Values add_all(Op op, const Values& given);

  Folder& folder() { return folder_; }
  bool is_guarded() const { return static_cast<bool>(guard_); }
  /// The condition of the guards that live; absent if there are none.
  Value guard() const { return guard_; }
  /// What is known of the integers from which lengths are computed.
  Symbols& symbols();

  /// The type in which tensors that a model declares as `type` are computed.
  Type working_type(Type type) const;
  void narrow_float64() { widest_float_ = Type::Float32; }

  /// Refuses a tensor that is beyond the limits. Call it before building a large constant.
  static void check_size(Type type, const Shape& shape);

 private:
  friend class Value;

  Value new_tensor(Tensor tensor);
  Values prepared(const Op& op, Values inputs);
  Values add_node(Op op, const Values& inputs, std::vector<Tensor> outputs);

  Graph& graph_;
  std::string name_;
  Folder folder_;
  Value guard_;
  std::shared_ptr<Symbols> symbols_;
  Type widest_float_ = Type::Float64;
};

inline const Tensor& Value::tensor() const {
  return builder_->graph()[id_];
}

}  // namespace ingot::compiler
