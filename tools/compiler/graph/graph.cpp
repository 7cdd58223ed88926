#include "compiler/graph/graph.hpp"

#include <algorithm>
#include <utility>

#include "ingot/detail/base/pixel_layout.hpp"

namespace ingot::compiler {

Shape frame_shape(const FrameFormat& format) {
  const std::uint32_t row_bytes = detail::plane_row_bytes(format, 0);
  return {1, detail::frame_bytes(format) / row_bytes, format.width, row_bytes / format.width};
}

bool is_elementwise(const Node& node) {
  return node.as<op::Unary>() != nullptr || node.as<op::Binary>() != nullptr ||
         node.as<op::Select>() != nullptr || node.as<op::FlipSign>() != nullptr ||
         node.as<op::Convert>() != nullptr ||
         (node.as<op::Quantise>() != nullptr && !node.as<op::Quantise>()->planar) ||
         node.as<op::Dequantise>() != nullptr || node.as<op::Lookup>() != nullptr ||
         node.as<op::Int8Binary>() != nullptr || node.as<op::Int16Binary>() != nullptr ||
         node.as<op::Int16Magnitude>() != nullptr || node.as<op::Int16Rescale>() != nullptr ||
         node.as<op::Int16HardSwish>() != nullptr || node.as<op::Int16Lookup>() != nullptr;
}

bool takes_counts(const Node& node) {
  return node.op.index() >= Op(op::Length()).index() &&
         node.op.index() <= Op(op::EachRow()).index();
}

void remove_dead_nodes(Graph& graph) {
  std::vector<bool> needed(graph.tensors.size());
  for (const Port& output : graph.outputs) {
    needed[output.tensor] = true;
  }
  std::deque<Node> kept;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    // What was proved from a lowered bound holds only if runs check it, though nothing reads it.
    const auto* length = node->as<op::Length>();
    const bool is_premise =
        length != nullptr && length->check == detail::schema::LengthCheck::Lowered;
    if (is_premise || std::any_of(node->outputs.begin(), node->outputs.end(),
                                  [&](TensorId output) { return needed[output]; })) {
      for (const TensorId input : node->inputs) {
        needed[input] = true;
      }
      kept.push_front(std::move(*node));
    }
  }
  graph.nodes = std::move(kept);
  for (TensorId id = 0; id < needed.size(); ++id) {
    if (!needed[id]) {
      graph.tensors[id].data.reset();
    }
  }
}

}  // namespace ingot::compiler
