#include "compiler/lower/integer_filters.hpp"

#include "compiler/program/program.hpp"

namespace ingot::compiler {
namespace {

void pack_filter(const Int8Filters& filters, const catalogue::Layer& layer,
                 const catalogue::Tiling& tiling, std::int64_t filter, std::int32_t* panel,
                 std::int64_t column) {
  const schema::Packing& packing = tiling.packing;
  const std::int64_t tile = packing.tile();
  const std::int64_t group = packing.depth_group();
  const std::int64_t length = layer.depth() / packing.segments();
  const std::int64_t height = layer.rows_of_window();
  auto* weights = reinterpret_cast<std::int8_t*>(panel + 2 * tile);
  std::int64_t bias = filters.bias[filter];
  for (std::int64_t index = 0; index < layer.depth(); ++index) {
    const std::int64_t source =
        layer.is_depthwise ? index % height * layer.window.x().size() + index / height : index;
    const std::int8_t weight = filters.weights[filter * layer.depth() + source];
    const std::int64_t place = index / length * packing.segment_depth() + index % length;
    weights[(place / group * tile + column) * group + place % group] = weight;
    bias -= std::int64_t{weight} * packing.input_offset();
    if (tiling.has_paired_bias && place % 2 == 1) {
      bias -= std::int64_t{weight} * filters.weights[filter * layer.depth() + source - 1];
    }
  }
  // This may wrap; the sum then wraps back.
  panel[column] = static_cast<std::int32_t>(bias);
  panel[tile + column] = filters.multipliers.empty() ? 0 : filters.multipliers[filter];
}

}  // namespace

Bytes packed_filters(const Int8Filters& filters, const catalogue::Layer& layer,
                     const catalogue::Tiling& tiling) {
  const std::int64_t tile = tiling.packing.tile();
  const std::int64_t panels = divide_up(layer.filters, tile);
  const std::int64_t words = detail::panel_words(tiling.packing);
  std::vector<std::int32_t> packed(layer.groups * panels * words);
  for (std::int64_t group = 0; group < layer.groups; ++group) {
    for (std::int64_t filter = 0; filter < layer.filters; ++filter) {
      pack_filter(filters, layer, tiling, group * layer.filters + filter,
                  &packed[(group * panels + filter / tile) * words], filter % tile);
    }
  }
  return bytes_of(packed);
}

}  // namespace ingot::compiler
