#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/import/common/notes.hpp"
#include "compiler/import/common/variables.hpp"
#include "compiler/import/onnx/item.hpp"
#include "compiler/import/onnx/lengths/max_lengths.hpp"
#include "compiler/import/onnx/model.hpp"
#include "compiler/import/onnx/node_order.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {

struct Operator;

/// The node is sound, but no plan can hold it, so it may help to end the graph before it.
class OutOfReach : public Refusal {
 public:
  using Refusal::Refusal;
};

/// A shape or a choice hangs on values that only a run would have.
class DataDependent : public OutOfReach {
 public:
  DataDependent(const std::string& message, TensorId tensor)
      : OutOfReach(message), tensor_(tensor) {}
  TensorId tensor() const { return tensor_; }

 private:
  TensorId tensor_;
};

/// The names in force while one graph, subgraph or function body is evaluated.
struct Scope {
  const Scope* outer = nullptr;
  const Opsets* opsets = nullptr;
  /// The attributes of the function call that this is within, if any.
  const Attributes* arguments = nullptr;
  std::unordered_map<std::string_view, Item> items;
  /// Initializers, which join the graph only if they are read.
  std::unordered_map<std::string_view, StoredTensor*> stored;
};

/// A node that is being evaluated.
struct Visit {
  const NodeDef* node = nullptr;
  Items inputs;
};

/// Walks ONNX graphs, handing each node to its operator's handler or its function's body. Control
/// flow and calls are expanded as they are met, so the result is one flat graph of primitives.
class Walker {
 public:
  Walker(const Model& model, Builder& builder, Notes& notes);

  /// `outer` is null for the main graph.
  Items run(const GraphDef& graph, const Items& inputs, const Scope* outer);

  /// Runs the handler of one of ONNX's operators, on fixed or counted tensors.
  void dispatch(Call& call, const Operator& entry);

  MaxLengths max_lengths;
  Variables variables;

  const Model& model() const { return model_; }
  Builder& builder() const { return builder_; }
  Notes& notes() const { return notes_; }
  Item load(StoredTensor& tensor);

  /// These refuse once the whole import has passed its limit. Call them before doing the work.
  void spend_steps(std::int64_t count);
  void spend_table_entries(std::int64_t count);

  /// The nodes under way, outermost first. A refusal leaves it pointing at the culprit.
  const std::deque<Visit>& trail() const { return trail_; }
  /// For a handler that has caught a refusal from a subgraph.
  void unwind_to(const NodeDef& node);

 private:
  Items run_body(const GraphDef& graph, const Items& inputs, Scope scope);
  void run_node(const NodeDef& node, Scope& scope);
  Items run_operator(const Visit& visit, const Attributes& attributes, const Scope& scope);
  int checked_opset(const NodeDef& node, const Operator& entry, const Scope& scope);
  Items run_function(const FunctionDef& function, Items inputs, Attributes arguments);
  Item look_up(std::string_view name, const Scope& scope);
  const NodeOrder& order_of(const GraphDef& graph);

  const Model& model_;
  Builder& builder_;
  Notes& notes_;
  std::deque<Visit> trail_;
  std::unordered_map<const GraphDef*, NodeOrder> orders_;
  std::unordered_map<const StoredTensor*, Item> loaded_;
  /// Whether any node has had a length or an offset from the data.
  bool has_lengths_ = false;
  std::int64_t steps_ = 0;
  std::int64_t table_entries_ = 0;
};

}  // namespace ingot::compiler::importer
