#include "compiler/lower/dense_by_rows.hpp"

#include <algorithm>
#include <vector>

#include "compiler/graph/fixed_point.hpp"

namespace ingot::compiler {
namespace {

Bytes weights_by_rows(const Bytes& weights, std::int64_t filters, std::int64_t rows) {
  constexpr std::int64_t tile = catalogue::dense_by_rows_tile;
  const std::int64_t depth = static_cast<std::int64_t>(weights.size()) / filters / rows;
  Bytes packed;
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t first = 0; first < filters; first += tile) {
      for (std::int64_t index = 0; index < depth * tile; ++index) {
        const std::int64_t filter = first + index % tile;
        packed.push_back(filter < filters ? weights[(filter * rows + row) * depth + index / tile]
                                          : std::byte{});
      }
    }
  }
  return packed;
}

}  // namespace

void find_flattened_images(Graph& graph) {
  std::int64_t least_bytes = 1024;
  for (const Node& node : graph.nodes) {
    least_bytes = std::max(least_bytes, graph[node.outputs[0]].bytes() / 4);
  }
  std::vector<const Shape*> unflattened(graph.tensors.size());
  for (Node& node : graph.nodes) {
    const TensorId input = node.inputs[0];
    const Tensor& flat = graph[input];
    const Shape& shape = unflattened[input] == nullptr ? flat.shape : *unflattened[input];
    if (node.as<op::Reshape>() != nullptr) {
      unflattened[node.outputs[0]] = &shape;
    }
    auto* conv = std::get_if<op::Int8Conv>(&node.op);
    if (conv != nullptr && conv->window.is_pointwise() && conv->groups == 1 &&
        flat.type == Type::Int8 && graph[node.outputs[0]].type == Type::Int8 &&
        flat.count() == flat.shape.back() && flat.bytes() >= least_bytes) {
      conv->flattened_rows = natural_extent(shape).height;
    }
  }
}

bool lower_dense_by_rows(Lowering& lowering, const op::Int8Conv& conv, double usual_cycles) {
  constexpr double cycles_per_mac = 4;
  constexpr double most_slowdown = 4;
  const std::int64_t rows = conv.flattened_rows;
  const std::int64_t depth = lowering.shape(lowering.input()).back();
  const std::int64_t filters = lowering.shape(lowering.output()).back();
  const std::int64_t padded = round_up(filters, catalogue::dense_by_rows_tile);
  const double cycles = cycles_per_mac * static_cast<double>(depth * padded);
  if (rows < 2 || cycles > most_slowdown * usual_cycles) {
    return false;
  }
  const FixedPoint fixed = fixed_point(conv.output);
  const ConstantPool::Shared weights = lowering.shared_input(1);
  const auto pack = [&] { return weights_by_rows(*weights, filters, rows); };
  Step& step = lowering.add_step(
      {lowering.access(lowering.input(), {rows, 1, depth / rows}),
       lowering.constant(Type::Int8,
                         lowering.constants.made({"int8 rows", {filters, rows}, {weights}}, pack)),
       lowering.access(lowering.input(2)),
       lowering.constant(Type::Int32, bytes_of(fixed.multipliers))},
      {lowering.access(lowering.output(), {1, 1, filters}),
       lowering.temporary(Type::Int32, {1, 1, padded})});
  step.macs = depth * filters;
  step.cycles = [each = cycles / static_cast<double>(rows)](std::int64_t count) {
    return call_cycles + each * static_cast<double>(count);
  };
  step.parameters = [requantise = fixed.requantise](Writer& writer) {
    return schema::CreateInt8DenseByRows(writer, &requantise);
  };
  return true;
}

}  // namespace ingot::compiler
