#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/graph/array.hpp"
#include "compiler/graph/ops.hpp"
#include "ingot/tensor.hpp"

namespace ingot::compiler {

using TensorId = std::size_t;

struct Tensor {
  Type type = Type::Float32;
  Shape shape;
  /// Set for a constant. Reshapes of it share the bytes.
  std::shared_ptr<const Bytes> data;

  std::int64_t count() const { return element_count(shape); }
  std::int64_t bytes() const { return count() * static_cast<std::int64_t>(size_of(type)); }
};

struct Node {
  Op op;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  /// The name of the model's node that this came from.
  std::string name;

  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&op);
  }
};

/// An input or output of the model. An output may be any tensor, even an input or a constant.
struct Port {
  std::string name;
  TensorId tensor = 0;
  Source source = Source::Arena;
  /// For Source::State, the index of the output that becomes this input.
  std::size_t fed_by = 0;
  Quantisation quantisation;
  /// Set for an input that takes an image's bytes.
  bool is_frame = false;
  bool swaps_rb = false;
  /// Set where the plan makes those bytes from a camera's frame.
  std::optional<Camera> camera;
  /// For an output whose length depends on the data, that axis; its tensor comes from `Compact`.
  int counted_axis = -1;
  /// Set for the input that `Builder::state` adds, and for the output that feeds it, which passes
  /// treat as any other and the plan leaves out.
  bool is_own_state = false;
  /// All the values that a state starts at. Without them, it starts at what stands for zero.
  std::shared_ptr<const Bytes> initial;
};

/// Nodes are in an order that can run. No node has an empty tensor, and only those that `Folder`
/// defers have nothing but constants for inputs.
struct Graph {
  /// Deques, so that references stay valid while the graph grows.
  std::deque<Tensor> tensors;
  std::deque<Node> nodes;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  /// The repairs made, one line each.
  std::vector<std::string> notes;

  const Tensor& operator[](TensorId id) const { return tensors[id]; }
};

/// That of a plan's input for such a frame.
Shape frame_shape(const FrameFormat& format);

/// Whether each element of the output comes from the inputs' elements in that place alone.
bool is_elementwise(const Node& node);

/// Whether it is one of the primitives for lengths that depend on the data.
bool takes_counts(const Node& node);

/// Drops the nodes that no output needs, and frees the constants that only they used.
void remove_dead_nodes(Graph& graph);

}  // namespace ingot::compiler
