#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "compiler/graph/expressions.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/optimise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// Reshapes and transposes that follow one another, from the last back to the first.
using Reordering = std::vector<Producer>;

Reordering reordering_up_to(Rewriter& rewriter, Producer node) {
  constexpr std::size_t longest = 6;
  Reordering nodes;
  while (nodes.size() < longest &&
         (node.as<op::Reshape>() != nullptr || node.as<op::Transpose>() != nullptr)) {
    nodes.push_back(node);
    node = rewriter.producer(node.input());
  }
  return nodes;
}

/// Whether it turns [first, second, rest] into [second, first, rest], whatever the shapes.
bool swaps_blocks(const Reordering& nodes, std::int64_t first, std::int64_t second) {
  const Value source = nodes.back().input();
  Graph scratch;
  Builder builder(scratch);
  std::vector<std::int32_t> positions(source.count());
  std::iota(positions.begin(), positions.end(), 0);
  const Value start = builder.constant(source.shape(), positions);
  Value moved = start;
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    moved = builder.add(node->node().op, {moved});
  }
  const Value blocks = reshape(start, {first, second, source.count() / (first * second)});
  return moved.integers() == transpose(blocks, {1, 0, 2}).integers();
}

template <class Convolution>
Value as_dilated(Rewriter& rewriter, const Producer& layer, const Reordering& gathering) {
  const auto* found = layer.as<Convolution>();
  if (found == nullptr || layer.inputs().size() != 3 || layer.input().rank() != 4) {
    return {};
  }
  Shape image = layer.input().shape();
  const std::int64_t phases = image[0];
  const int axis = image[1] == 1 ? 2 : 1;
  Convolution conv = *found;
  WindowAxis& along = axis == 1 ? conv.window.y : conv.window.x;
  if (phases == 1 || along.stride != 1 || (axis == 2 && !conv.window.y.is_identity()) ||
      !swaps_blocks(gathering, phases, layer.output().size(axis))) {
    return {};
  }
  Reordering dealing = reordering_up_to(rewriter, rewriter.producer(layer.input()));
  while (!dealing.empty() && !swaps_blocks(dealing, image[axis], phases)) {
    dealing.pop_back();
  }
  if (dealing.empty()) {
    return {};
  }
  along = {along.size, 1, along.dilation * phases, along.before * phases, along.after * phases};
  image[0] = 1;
  image[axis] *= phases;
  Values inputs = layer.inputs();
  inputs[0] = reshape(dealing.back().input(), image);
  return reshape(redo(layer, conv, inputs), gathering.front().output().shape());
}

}  // namespace

void recognise_dilation(Graph& graph) {
  Rewriter::apply(graph, [](Rewriter& rewriter, const Producer& node) {
    if (node.as<op::Transpose>() == nullptr) {
      return Value();
    }
    const Reordering gathering = reordering_up_to(rewriter, node);
    const Producer layer = rewriter.sole_producer(gathering.back().input());
    const Value real = as_dilated<op::Conv>(rewriter, layer, gathering);
    return real ? real : as_dilated<op::Int8Conv>(rewriter, layer, gathering);
  });
}

}  // namespace ingot::compiler
