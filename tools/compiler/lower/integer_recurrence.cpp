// Lowers an integer recurrent layer, whose weights the target's family packs as a dense layer's.

#include <algorithm>
#include <cmath>

#include "compiler/graph/fixed_point.hpp"
#include "compiler/lower/integer_filters.hpp"
#include "compiler/lower/lowering.hpp"
#include "compiler/lower/tiled_layer.hpp"
#include "ingot/detail/catalogue/int16_scratch.hpp"

namespace ingot::compiler {
namespace {

/// The product of a batch's hidden states, or of its inputs, with some columns of the gates.
struct GateProduct {
  TiledLayer tiled;
  Access weights;
};

GateProduct gate_product(Lowering& lowering, const Int8Filters& filters) {
  catalogue::Layer layer{stored(Window())};
  layer.filters = static_cast<std::int64_t>(filters.multipliers.size());
  layer.channels = static_cast<std::int64_t>(filters.weights.size()) / layer.filters;
  layer.width = lowering.shape(lowering.output())[1];
  layer.is_pointwise = true;
  const TiledLayer tiled(Type::Int16, layer, lowering.options.target, {lowering.options.is_frugal});
  return {tiled, lowering.constant(Type::Int32, packed_filters(filters, layer, tiled.tiling()))};
}

GateProduct gate_product(Lowering& lowering, const std::vector<std::int32_t>& multipliers,
                         std::int64_t first, std::int64_t count) {
  const std::int64_t size = lowering.shape(lowering.output())[2];
  const std::int8_t* all = view_as<std::int8_t>(*lowering.graph[lowering.input(1)].data).data();
  const std::vector<std::int32_t> no_bias(static_cast<std::size_t>(count));
  return gate_product(lowering,
                      {{all + first * size, static_cast<std::size_t>(count * size)},
                       no_bias,
                       {multipliers.begin() + first, multipliers.begin() + first + count}});
}

GateProduct input_product(Lowering& lowering, const Requantisation& projection) {
  const auto last = lowering.node().inputs.rbegin();
  return gate_product(lowering, {view_as<std::int8_t>(*lowering.graph[last[1]].data),
                                 view_as<std::int32_t>(*lowering.graph[last[0]].data),
                                 fixed_point(projection).multipliers});
}

Parameters recurrence_parameters(const op::Int16Recurrent& layer,
                                 const std::vector<GateProduct>& all) {
  const schema::Packing packing = all.front().tiled.tiling().packing;
  const schema::Packing candidate_packing =
      all[layer.how.cell == Cell::Gru ? 1 : 0].tiled.tiling().packing;
  const schema::Packing projection_packing = all.back().tiled.tiling().packing;
  const schema::Requantise16 projection = layer.shrunk.projects()
                                              ? fixed_point(layer.shrunk.projection).requantise16
                                              : schema::Requantise16();
  return [layer, packing, candidate_packing, projection_packing, projection](Writer& writer) {
    const bool is_lstm = layer.how.cell == Cell::Lstm;
    const schema::Widening products = widening(layer.products);
    const schema::Widening projected = widening(layer.inputs[0]);
    const schema::Widening hidden = widening(layer.inputs[1]);
    const schema::Widening cell = widening(layer.inputs.back());
    const schema::Narrowing hidden_output = narrowing(layer.outputs[0]);
    const schema::Narrowing cell_output = narrowing(layer.outputs.back());
    return schema::CreateInt16Recurrent(
        writer, layer.how.cell, layer.how.reverse, static_cast<std::uint8_t>(layer.hidden_shift),
        &packing, layer.how.cell == Cell::Gru ? &candidate_packing : nullptr, &products, &projected,
        &hidden, is_lstm ? &cell : nullptr, &hidden_output, is_lstm ? &cell_output : nullptr,
        layer.shrunk.projects() ? &projection : nullptr,
        layer.shrunk.projects() ? &projection_packing : nullptr, layer.shrunk.keeps_last,
        static_cast<std::uint32_t>(std::min(std::ceil(layer.how.cell_clip * 0x1p16), 0x1p30)));
  };
}

}  // namespace

void lower_node(Lowering& lowering, const op::Int16Recurrent& layer) {
  constexpr double cycles_per_column = 20;
  const Shape& shape = lowering.shape(lowering.output());
  const Extent states{shape[0], shape[1], shape[2]};
  const Extent state{1, states.width, states.channels};
  const Cell cell = layer.how.cell;
  const std::int64_t columns = states.channels * catalogue::gates_of(cell);
  const std::int64_t first_columns = cell == Cell::Gru ? 2 * states.channels : columns;
  const std::vector<std::int32_t> multipliers = fixed_point(layer.products).multipliers;
  std::vector products{gate_product(lowering, multipliers, 0, first_columns)};

  const std::int64_t times = std::max(layer.shrunk.times, states.height);
  const std::int64_t depth = lowering.shape(lowering.input()).back();
  std::vector inputs{lowering.access(lowering.input(), {times, states.width, depth}),
                     products[0].weights, lowering.access(lowering.input(2), state)};
  std::vector outputs{lowering.access(lowering.output(), states)};
  if (cell == Cell::Gru) {
    products.push_back(gate_product(lowering, multipliers, first_columns, states.channels));
    inputs.push_back(products[1].weights);
  } else if (cell == Cell::GruLinearBeforeReset) {
    inputs.push_back(lowering.access(lowering.input(3)));
  } else if (cell == Cell::Lstm) {
    inputs.push_back(lowering.access(lowering.input(3), state));
    outputs.push_back(lowering.access(lowering.output(1), state));
  }
  if (layer.shrunk.projects()) {
    products.push_back(input_product(lowering, layer.shrunk.projection));
    inputs.push_back(products.back().weights);
    outputs.push_back(lowering.temporary(Type::Int16, {1, states.width, depth}));
    outputs.push_back(lowering.temporary(Type::Int16, {1, states.width, columns}));
  }

  Step& step = lowering.add_step(inputs, outputs);
  step.least_version =
      layer.shrunk.projects() || layer.shrunk.keeps_last || layer.how.cell_clip > 0 ? 6 : 1;
  double cycles = cycles_per_column * static_cast<double>(states.width * columns);
  for (const GateProduct& product : products) {
    step.scratch_bytes = std::max(step.scratch_bytes, product.tiled.tiling().scratch_bytes);
    cycles += product.tiled.cycles(1);
  }
  step.scratch_bytes += catalogue::recurrent_state_bytes(cell, catalogue::narrow(states.width),
                                                         catalogue::narrow(states.channels));
  step.macs =
      times * states.width * columns * (states.channels + (layer.shrunk.projects() ? depth : 0));
  step.cycles = [all = cycles * static_cast<double>(times)](std::int64_t /*rows*/) { return all; };
  step.parameters = recurrence_parameters(layer, products);
}

}  // namespace ingot::compiler
