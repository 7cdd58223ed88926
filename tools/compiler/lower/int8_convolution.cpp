// Lowers an integer convolution to a step for each image of its batch: Int8Conv or Int8Depthwise,
// or their Int16 twins if its input or its output has 16 bits.

#include <algorithm>

#include "compiler/graph/fixed_point.hpp"
#include "compiler/lower/dense_by_rows.hpp"
#include "compiler/lower/integer_filters.hpp"
#include "compiler/lower/lowering.hpp"
#include "compiler/lower/tiled_layer.hpp"

namespace ingot::compiler {
namespace {

Access packed_weights(Lowering& lowering, const Int8Filters& filters, const catalogue::Layer& layer,
                      const catalogue::Tiling& tiling) {
  const schema::Packing& packing = tiling.packing;
  const ConstantPool::Recipe recipe{
      layer.is_depthwise ? "int8 depthwise panels" : "int8 panels",
      {layer.groups, layer.rows_of_window(), packing.tile(), packing.depth_group(),
       packing.segments(), packing.segment_depth(), packing.input_offset(),
       tiling.has_paired_bias ? 1 : 0},
      {lowering.shared_input(1), lowering.shared_input(2),
       lowering.constants.share(bytes_of(filters.multipliers))}};
  return lowering.constant(Type::Int32, lowering.constants.made(recipe, [&] {
    return packed_filters(filters, layer, tiling);
  }));
}

catalogue::Layer layer_of(const Lowering& lowering, const op::Int8Conv& conv,
                          const Extent& output) {
  const std::int64_t channels = lowering.shape(lowering.input(1))[3];
  const Type input = lowering.graph[lowering.input()].type;
  const bool is_depthwise = channels == 1 && conv.groups == output.channels &&
                            input != Type::UInt8 && !conv.output.factors.empty();
  const std::int64_t groups = is_depthwise ? 1 : conv.groups;
  return {stored(conv.window),
          groups,
          channels,
          output.channels / groups,
          output.height,
          output.width,
          is_depthwise,
          conv.window.is_pointwise(),
          /*reads_planes=*/false,
          input == Type::UInt8,
          input != Type::Int16};
}

Parameters int8_parameters(const op::Int8Conv& conv, const catalogue::Layer& layer,
                           const catalogue::Tiling& tiling, schema::Requantise requantise,
                           bool is_symmetric) {
  const schema::Packing packing = tiling.packing;
  const std::vector<std::int8_t> border(conv.border.begin(), conv.border.end());
  if (layer.is_depthwise) {
    return [window = layer.window, packing, requantise, border](Writer& writer) {
      return schema::CreateInt8DepthwiseDirect(writer, &window, &packing, &requantise, &border);
    };
  }
  return
      [window = layer.window, packing, requantise, keeps_sums = conv.output.factors.empty(), border,
       groups = conv.groups, is_symmetric, is_paired = tiling.has_paired_bias](Writer& writer) {
        return schema::CreateInt8ConvDirect(writer, &window, &packing,
                                            keeps_sums ? nullptr : &requantise, &border, groups,
                                            is_symmetric, is_paired);
      };
}

Parameters int16_parameters(const op::Int8Conv& conv, const catalogue::Layer& layer,
                            schema::Packing packing, schema::Requantise16 requantise) {
  if (layer.is_depthwise) {
    return [window = layer.window, packing, requantise, border = conv.border](Writer& writer) {
      return schema::CreateInt16DepthwiseDirect(writer, &window, &packing, &requantise, &border);
    };
  }
  return [window = layer.window, packing, requantise, keeps_sums = conv.output.factors.empty(),
          border = conv.border, groups = conv.groups](Writer& writer) {
    return schema::CreateInt16ConvDirect(writer, &window, &packing,
                                         keeps_sums ? nullptr : &requantise, &border, groups);
  };
}

}  // namespace

void lower_node(Lowering& lowering, const op::Int8Conv& conv) {
  // A pointwise convolution takes a whole batch, of any rank, as one image.
  const bool is_one_step = conv.window.is_pointwise();
  const auto access = [&](TensorId id, std::int64_t item) {
    return is_one_step ? lowering.access(id) : lowering.image(id, item);
  };
  const catalogue::Layer layer = layer_of(lowering, conv, access(lowering.output(), 0));
  const bool is_wide = !layer.reads_bytes || lowering.graph[lowering.output()].type == Type::Int16;
  const TiledLayer tiled(is_wide ? Type::Int16 : Type::Int8, layer, lowering.options.target,
                         {lowering.options.is_frugal});
  if (lower_dense_by_rows(lowering, conv, tiled.cycles(1))) {
    return;
  }
  const bool requantises = !conv.output.factors.empty();
  const FixedPoint fixed = requantises ? fixed_point(conv.output) : FixedPoint();
  const Int8Filters filters{view_as<std::int8_t>(*lowering.graph[lowering.input(1)].data),
                            view_as<std::int32_t>(*lowering.graph[lowering.input(2)].data),
                            fixed.multipliers};
  const Access weights = packed_weights(lowering, filters, layer, tiled.tiling());
  const bool is_symmetric =
      std::find(filters.weights.begin(), filters.weights.end(), INT8_MIN) == filters.weights.end();
  const Parameters parameters =
      is_wide ? int16_parameters(conv, layer, tiled.tiling().packing, fixed.requantise16)
              : int8_parameters(conv, layer, tiled.tiling(), fixed.requantise, is_symmetric);
  for (std::int64_t item = 0; item < (is_one_step ? 1 : lowering.shape(lowering.input())[0]);
       ++item) {
    Step& step = lowering.add_step({access(lowering.input(), item), weights},
                                   {access(lowering.output(), item)});
    step.parameters = parameters;
    step.least_version = tiled.tiling().has_paired_bias ? 3 : 1;
    tiled.describe(step);
  }
}

}  // namespace ingot::compiler
