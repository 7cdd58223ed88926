// Lowers an integer recurrent layer, whose weights the target's family packs as a dense layer's.

#include <algorithm>

#include "compiler/graph/fixed_point.hpp"
#include "compiler/lower/integer_filters.hpp"
#include "compiler/lower/lowering.hpp"
#include "compiler/lower/tiled_layer.hpp"
#include "ingot/detail/catalogue/int16_scratch.hpp"

namespace ingot::compiler {
namespace {

/// The product of a batch's hidden states with some columns of the gates.
struct GateProduct {
  TiledLayer tiled;
  Access weights;
};

GateProduct gate_product(Lowering& lowering, const std::vector<std::int32_t>& multipliers,
                         std::int64_t first, std::int64_t count) {
  const Shape& states = lowering.shape(lowering.output());
  const std::int64_t size = states[2];
  catalogue::Layer layer{stored(Window())};
  layer.channels = size;
  layer.filters = count;
  layer.width = states[1];
  layer.is_pointwise = true;
  const TiledLayer tiled(Type::Int16, layer, lowering.options.target, {lowering.options.is_frugal});
  const std::int8_t* all = view_as<std::int8_t>(*lowering.graph[lowering.input(1)].data).data();
  const std::vector<std::int32_t> no_bias(static_cast<std::size_t>(count));
  const Int8Filters filters{{all + first * size, static_cast<std::size_t>(count * size)},
                            no_bias,
                            {multipliers.begin() + first, multipliers.begin() + first + count}};
  return {tiled, lowering.constant(Type::Int32, packed_filters(filters, layer, tiled.tiling()))};
}

Parameters recurrence_parameters(const op::Int16Recurrent& layer, schema::Packing packing,
                                 schema::Packing candidate_packing) {
  return [layer, packing, candidate_packing](Writer& writer) {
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
        &hidden, is_lstm ? &cell : nullptr, &hidden_output, is_lstm ? &cell_output : nullptr);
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

  std::vector inputs{lowering.access(lowering.input(), {states.height, states.width, columns}),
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

  Step& step = lowering.add_step(inputs, outputs);
  double cycles = cycles_per_column * static_cast<double>(states.width * columns);
  for (const GateProduct& product : products) {
    step.scratch_bytes = std::max(step.scratch_bytes, product.tiled.tiling().scratch_bytes);
    cycles += product.tiled.cycles(1);
  }
  step.scratch_bytes += catalogue::recurrent_state_bytes(cell, catalogue::narrow(states.width),
                                                         catalogue::narrow(states.channels));
  step.macs = states.height * states.width * columns * states.channels;
  step.cycles = [all = cycles * static_cast<double>(states.height)](std::int64_t /*rows*/) {
    return all;
  };
  step.parameters = recurrence_parameters(layer, products.front().tiled.tiling().packing,
                                          products.back().tiled.tiling().packing);
}

}  // namespace ingot::compiler
