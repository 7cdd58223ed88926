#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "compiler/lower/constant_pool.hpp"
#include "compiler/lower/views.hpp"

namespace ingot::compiler {

using catalogue::call_cycles;

struct LowerOptions {
  const Target& target;
  /// Prefer little scratch to speed, and let an output lie in the state that it feeds. Results are
  /// the same either way.
  bool is_frugal = false;
  /// False gives each tensor a buffer of its own, and leaves out Winograd.
  bool optimises = false;
  std::int64_t threads = 1;
};

/// A pattern of elements in a buffer, for copying.
struct Walk {
  BufferId buffer = 0;
  Type type = Type::Float32;
  std::int64_t first = 0;
  Shape strides;
};

/// What the functions that lower one node each have to work with.
class Lowering {
 public:
  Lowering(const Graph& source, const LowerOptions& chosen, ConstantPool& pool);

  const Graph& graph;
  const LowerOptions& options;
  ConstantPool& constants;
  Program program;
  /// While an `op::EachRow` is lowered: its primitive, which stands for the current node.
  struct EachRow {
    Node node;
    Access count;
  };
  std::optional<EachRow> each_row;

  void start_node(std::size_t index) { node_ = index; }
  const Node& node() const { return each_row ? each_row->node : graph.nodes[node_]; }
  TensorId input(std::size_t index = 0) const { return node().inputs[index]; }
  TensorId output(std::size_t index = 0) const { return node().outputs[index]; }
  const Shape& shape(TensorId id) const { return graph[id].shape; }
  bool is_in_place(std::size_t input) const { return views_.is_in_place[node_][input]; }
  bool is_fused(TensorId id) const { return views_.is_fused[id]; }

  /// A tensor with those sizes. Unless it is dense, its channels must be its last axis.
  Access access(TensorId id, Extent extent);
  Access access(TensorId id) { return access(id, natural_extent(shape(id))); }
  /// One image of a batch.
  Access image(TensorId id, std::int64_t item);
  /// [before, the axes first to last, after] of a dense tensor.
  Access around(TensorId id, std::size_t first, std::size_t last);
  Walk walk(TensorId id);

  /// Makes a tensor that owns its elements live in that buffer.
  void set_buffer(TensorId id, BufferId buffer) { buffers_[id] = buffer; }
  /// A new dense buffer.
  Access temporary(Type type, Extent extent);
  /// Equal constants have one buffer.
  Access constant(Type type, Bytes bytes);
  /// The same for bytes that come from `constants`.
  Access constant(Type type, const ConstantPool::Shared& bytes);
  /// The values of one of the current node's inputs, as `constants` keeps them.
  ConstantPool::Shared shared_input(std::size_t index) {
    return constants.share(graph[input(index)].data);
  }

  /// Appends a step named after the current node, whose cost defaults to that of moving its data.
  Step& add_step(std::vector<Access> inputs, std::vector<Access> outputs);

 private:
  BufferId buffer_of(TensorId owner);

  std::int64_t lanes_;
  Views views_;
  std::size_t node_ = 0;
  std::vector<std::optional<BufferId>> buffers_;
  std::map<const Bytes*, BufferId> constant_buffers_;
};

/// Copies a block of that shape, in one step that runs whole.
void copy(Lowering& lowering, const Shape& shape, const Walk& from, const Walk& to);
/// Copies pixels in a step that can join a chain. `from` may be one pixel of several channels.
void copy_pixels(Lowering& lowering, const Access& from, const Access& to);
/// A dense copy of a tensor, broadcast to a shape.
Access broadcast(Lowering& lowering, TensorId id, const Shape& shape, Extent extent);

void lower_node(Lowering& lowering, const op::Reshape& reshape);
void lower_node(Lowering& lowering, const op::Transpose& transpose);
void lower_node(Lowering& lowering, const op::Slice& slice);
void lower_node(Lowering& lowering, const op::Concat& concat);
void lower_node(Lowering& lowering, const op::Pad& pad);
void lower_node(Lowering& lowering, const op::Expand& expand);
void lower_node(Lowering& lowering, const op::Gather& gather);
void lower_node(Lowering& lowering, const op::Scatter& scatter);
void lower_node(Lowering& lowering, const op::Convert& convert);
void lower_node(Lowering& lowering, const op::Unary& unary);
void lower_node(Lowering& lowering, const op::Binary& binary);
void lower_node(Lowering& lowering, const op::Select& select);
void lower_node(Lowering& lowering, const op::Reduce& reduce);
void lower_node(Lowering& lowering, const op::Cumulate& cumulate);
void lower_node(Lowering& lowering, const op::Softmax& softmax);
void lower_node(Lowering& lowering, const op::Normalise& normalise);
void lower_node(Lowering& lowering, const op::TopK& top);
void lower_node(Lowering& lowering, const op::Conv& conv);
void lower_node(Lowering& lowering, const op::Pool& pool);
void lower_node(Lowering& lowering, const op::Resize& resize);
void lower_node(Lowering& lowering, const op::MatMul& mat_mul);
void lower_node(Lowering& lowering, const op::Recurrent& recurrent);
void lower_node(Lowering& lowering, const op::Fft& fft);
void lower_node(Lowering& lowering, const op::TreeEnsemble& trees);
void lower_node(Lowering& lowering, const op::Quantise& quantise);
void lower_node(Lowering& lowering, const op::Dequantise& dequantise);
void lower_node(Lowering& lowering, const op::FlipSign& flip);
void lower_node(Lowering& lowering, const op::Lookup& lookup);
void lower_node(Lowering& lowering, const op::Int8Conv& conv);
void lower_node(Lowering& lowering, const op::Int8Binary& binary);
void lower_node(Lowering& lowering, const op::Int8Pool& average);
void lower_node(Lowering& lowering, const op::Int8Resize& blend);
void lower_node(Lowering& lowering, const op::Int8Softmax& softmax);
void lower_node(Lowering& lowering, const op::Int16Binary& binary);
void lower_node(Lowering& lowering, const op::Int16Magnitude& magnitude);
void lower_node(Lowering& lowering, const op::Int16Rescale& rescale);
void lower_node(Lowering& lowering, const op::Int16HardSwish& swish);
void lower_node(Lowering& lowering, const op::Int16Lookup& lookup);
void lower_node(Lowering& lowering, const op::Int16Pool& sum);
void lower_node(Lowering& lowering, const op::Int16Resize& blend);
void lower_node(Lowering& lowering, const op::Int16Softmax& softmax);
void lower_node(Lowering& lowering, const op::Int16Recurrent& layer);
void lower_node(Lowering& lowering, const op::Int16MatMul& product);
void lower_node(Lowering& lowering, const op::Int16Normalise& normalise);
void lower_node(Lowering& lowering, const op::Length& length);
void lower_node(Lowering& lowering, const op::NonZero& found);
void lower_node(Lowering& lowering, const op::NonMaxSuppression& kept);
void lower_node(Lowering& lowering, const op::CountedGather& gather);
void lower_node(Lowering& lowering, const op::CountedScatter& scatter);
void lower_node(Lowering& lowering, const op::CountedConcat& concat);
void lower_node(Lowering& lowering, const op::CountedReduce& reduce);
void lower_node(Lowering& lowering, const op::CountedTopK& top);
void lower_node(Lowering& lowering, const op::Compact& compact);
void lower_node(Lowering& lowering, const op::EachRow& each);

/// Lowers the current convolution to a Banded step, if it can be one that takes fewer cycles.
bool lower_as_bands(Lowering& lowering, double dense_cycles);

/// Adds an elementwise step for the current node, with operands that fit its broadcasting.
Step& add_elementwise_step(Lowering& lowering);

}  // namespace ingot::compiler
