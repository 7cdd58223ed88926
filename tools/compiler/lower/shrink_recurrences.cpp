#include "compiler/lower/shrink_recurrences.hpp"

#include <numeric>
#include <utility>
#include <vector>

namespace ingot::compiler {
namespace {

class RecurrenceShrinker {
 public:
  explicit RecurrenceShrinker(Graph& graph)
      : graph_(graph), makers_(graph.tensors.size()), uses_(graph.tensors.size()) {
    for (Node& node : graph.nodes) {
      for (const TensorId id : node.inputs) {
        ++uses_[id];
      }
      makers_[node.outputs[0]] = &node;
    }
    for (const Port& output : graph.outputs) {
      ++uses_[output.tensor];
    }
  }

  void take_projection(Node& node, op::Int16Recurrent& layer) const {
    const Node* source = sole_source(node.inputs[0]);
    const auto* dense = source == nullptr ? nullptr : source->as<op::Int8Conv>();
    if (dense == nullptr || !dense->window.is_pointwise() || dense->groups != 1) {
      return;
    }
    const Tensor& input = graph_[source->inputs[0]];
    const Tensor& projected = graph_[source->outputs[0]];
    const Shape& wanted = graph_[node.inputs[0]].shape;
    if (wanted[0] > 1 && projected.type == Type::Int16 && projected.shape.back() == wanted.back() &&
        input.type != Type::UInt8 && input.bytes() <= projected.bytes()) {
      layer.shrunk.projection = dense->output;
      layer.shrunk.times = wanted[0];
      node.inputs[0] = source->inputs[0];
      node.inputs.insert(node.inputs.end(), {source->inputs[1], source->inputs[2]});
    }
  }

  void keep_last(Node& node, const op::Slice& slice) {
    Node* source = sole_source(node.inputs[0]);
    auto* layer = source == nullptr ? nullptr : std::get_if<op::Int16Recurrent>(&source->op);
    if (layer == nullptr) {
      return;
    }
    Tensor last = graph_[source->outputs[0]];
    const std::int64_t times = std::exchange(last.shape[0], 1);
    const std::int64_t first = layer->how.reverse ? 0 : (times - 1) * last.count();
    if (element_count(slice.shape) == last.count() &&
        is_run_from(slice, graph_[node.inputs[0]].shape, first)) {
      layer->shrunk.keeps_last = true;
      layer->shrunk.times = times;
      source->outputs[0] = node.inputs[0] = graph_.tensors.size();
      graph_.tensors.push_back(std::move(last));
      node.op = op::Reshape{slice.shape};
    }
  }

 private:
  /// The node that makes a tensor, or what it is reshaped from, unless anything else reads them.
  Node* sole_source(TensorId id) const {
    while (id < uses_.size() && uses_[id] == 1 && makers_[id] != nullptr) {
      if (makers_[id]->as<op::Reshape>() == nullptr) {
        return makers_[id];
      }
      id = makers_[id]->inputs[0];
    }
    return nullptr;
  }

  /// Whether a slice takes neighbouring elements, in order, from that one on.
  static bool is_run_from(const op::Slice& slice, const Shape& whole, std::int64_t first) {
    const Shape from = strides_of(whole);
    const Shape to = strides_of(slice.shape);
    for (std::size_t axis = 0; axis < whole.size(); ++axis) {
      if (slice.shape[axis] != 1 && slice.steps[axis] * from[axis] != to[axis]) {
        return false;
      }
    }
    return std::inner_product(from.begin(), from.end(), slice.starts.begin(), std::int64_t{0}) ==
           first;
  }

  Graph& graph_;
  std::vector<Node*> makers_;
  std::vector<int> uses_;
};

}  // namespace

void shrink_recurrences(Graph& graph) {
  RecurrenceShrinker shrinker(graph);
  for (Node& node : graph.nodes) {
    if (auto* layer = std::get_if<op::Int16Recurrent>(&node.op)) {
      shrinker.take_projection(node, *layer);
    } else if (const auto* slice = node.as<op::Slice>()) {
      shrinker.keep_last(node, *slice);
    }
  }
  remove_dead_nodes(graph);
}

}  // namespace ingot::compiler
