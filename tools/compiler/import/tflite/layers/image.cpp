#include <algorithm>
#include <cmath>

#include "compiler/import/onnx/operators/resize_table.hpp"
#include "compiler/import/tflite/layers/filter.hpp"
#include "compiler/import/tflite/registry.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

Value pooled(const Layer& layer, Value x, Pooling pooling) {
  const auto& options = layer.options<schema::Pool2DOptions>();
  const Windows windows{
      padded({options.height(), options.stride_y()}, options.padding(), x.size(1)),
      padded({options.width(), options.stride_x()}, options.padding(), x.size(2))};
  check_windows_fit(windows, sizes(x.shape(), 1));
  const bool averages_bytes = pooling == Pooling::Average && layer.stored(0).type == Type::Int8;
  return layer.builder().add(op::Pool{as_plane(windows), pooling, averages_bytes}, {x});
}

template <Pooling Kind>
Results pool_2d(const Layer& layer) {
  const Value x = layer.call().of_rank(layer.real_like_output(0).tensor(), 0, 4, 4);
  return activated(layer, pooled(layer, x, Kind),
                   layer.options<schema::Pool2DOptions>().activation());
}

Results l2_pool_2d(const Layer& layer) {
  const Value y = square_root(pooled(layer, square(layer.input(0, 4, 4)), Pooling::Average));
  return activated(layer, y, layer.options<schema::Pool2DOptions>().activation());
}

/// Calls `table` with the sizes of each axis before and after.
template <class MakeTable>
Value resized(const Layer& layer, Value x, const MakeTable& table) {
  const Shape image = layer.known(1);
  expect_count(image.size(), 2, "its new size");
  layer.call().of_rank(x, 0, 4, 4);
  Builder::check_size(x.type(), {x.size(0), image[0], image[1], x.size(3)});
  const auto along_axis = [&](int axis) {
    return table(bounded(x.size(1 + axis), 1, "a size"), bounded(image[axis], 1, "a size"));
  };
  return layer.builder().add(op::Resize{along_axis(0), along_axis(1)}, {x});
}

Results resize_bilinear(const Layer& layer) {
  const auto& options = layer.options<schema::ResizeBilinearOptions>();
  if (options.align_corners() && options.half_pixel_centres()) {
    refuse("it has both align_corners and half_pixel_centers, which exclude each other");
  }
  const Interpolation how{"linear", options.align_corners()        ? "align_corners"
                                    : options.half_pixel_centres() ? "half_pixel"
                                                                   : "asymmetric"};
  return resized(layer, layer.real_like_output(0).tensor(),
                 [&](std::int64_t inputs, std::int64_t outputs) {
                   const float scale = static_cast<float>(outputs) / static_cast<float>(inputs);
                   return sampling_table(layer.call(), how, {inputs, outputs, scale});
                 });
}

/// In float, and in this order, so that ties fall as they do in TFLite.
Results resize_nearest(const Layer& layer) {
  const auto& options = layer.options<schema::ResizeNearestNeighborOptions>();
  const auto table = [&](std::int64_t inputs, std::int64_t outputs) {
    const std::int64_t ends = options.align_corners() && outputs > 1 ? 1 : 0;
    const float step = static_cast<float>(inputs - ends) / static_cast<float>(outputs - ends);
    Sampling picks{1, std::vector<std::uint32_t>(layer.call().reserve_table({outputs}))};
    for (std::int64_t output = 0; output < outputs; ++output) {
      const float place =
          (static_cast<float>(output) + (options.half_pixel_centres() ? 0.5F : 0.0F)) * step;
      const auto source =
          static_cast<std::int64_t>(options.align_corners() ? std::round(place) : place);
      picks.sources[output] = static_cast<std::uint32_t>(std::min(source, inputs - 1));
    }
    return picks;
  };
  return resized(layer, layer.like_output(0).tensor(), table);
}

/// One of ONNX's operators, which take their channels first.
Value on_planes(const Layer& layer, std::string_view type, Value image,
                const std::vector<Attribute>& attributes) {
  return channels_last(layer.onnx(type, {channels_first(image)}, attributes).value);
}

Results depth_to_space(const Layer& layer) {
  return on_planes(
      layer, "DepthToSpace", layer.like_output(0).tensor(),
      {attribute("blocksize", layer.options<schema::DepthToSpaceOptions>().block_size())});
}

Results space_to_depth(const Layer& layer) {
  return on_planes(
      layer, "SpaceToDepth", layer.like_output(0).tensor(),
      {attribute("blocksize", layer.options<schema::SpaceToDepthOptions>().block_size())});
}

/// The block's size along each spatial axis, and the margins at both ends of each.
std::pair<Shape, Shape> blocks_of(const Layer& layer, Value x) {
  const Shape block = layer.known(1);
  const Shape margins = layer.known(2);
  bounded(x.rank() - 1 - length(block), 0, "the number of axes outside its blocks");
  expect_count(margins.size(), 2 * length(block), "its list of margins");
  for (std::size_t index = 0; index < margins.size(); ++index) {
    bounded(block[index / 2], 1, "a block's size");
    bounded(margins[index], 0, "a margin");
  }
  return {block, margins};
}

Results space_to_batch(const Layer& layer) {
  Value x = layer.like_output(0).tensor();
  const auto [block, margins] = blocks_of(layer, x);
  const double zero = layer.zero_of(layer.declared_output()).doubles().front();
  for (auto axis = static_cast<int>(block.size()); axis > 0; --axis) {
    const std::int64_t size = block[axis - 1];
    x = pad_axis(x, axis, margins[2 * axis - 2], margins[2 * axis - 1], zero);
    x = regroup(x, axis, axis + 1, {x.size(axis) / size, size});
    x = merge_axes(move_axis(x, axis + 1, 0), 0, 2);
  }
  return x;
}

Results batch_to_space(const Layer& layer) {
  Value x = layer.like_output(0).tensor();
  const auto [block, margins] = blocks_of(layer, x);
  for (int axis = 1; axis <= length(block); ++axis) {
    const std::int64_t size = block[axis - 1];
    x = move_axis(regroup(x, 0, 1, {size, x.size(0) / size}), 0, axis + 1);
    x = pad_axis(merge_axes(x, axis, axis + 2), axis, -margins[2 * axis - 2],
                 -margins[2 * axis - 1]);
  }
  return x;
}

Results local_response_normalisation(const Layer& layer) {
  const auto& options = layer.options<schema::LocalResponseNormalizationOptions>();
  const std::int64_t size = 2 * bounded(options.radius(), 0, "its radius") + 1;
  // ONNX's alpha applies to the mean of the squares, and TFLite's to their sum.
  return on_planes(layer, "LRN", layer.input(0, 4, 4),
                   {attribute("size", size),
                    {"alpha", "", {}, {options.alpha() * static_cast<float>(size)}},
                    {"beta", "", {}, {options.beta()}},
                    {"bias", "", {}, {options.bias()}}});
}

}  // namespace

Table image_layers() {
  return {"Pooling, resizing and blocks",
          {
              {"AVERAGE_POOL_2D", pool_2d<Pooling::Average>},
              {"BATCH_TO_SPACE_ND", batch_to_space, "Known blocks"},
              {"DEPTH_TO_SPACE", depth_to_space},
              {"L2_POOL_2D", l2_pool_2d},
              {"LOCAL_RESPONSE_NORMALIZATION", local_response_normalisation},
              {"MAX_POOL_2D", pool_2d<Pooling::Maximum>},
              {"RESIZE_BILINEAR", resize_bilinear, "Known size"},
              {"RESIZE_NEAREST_NEIGHBOR", resize_nearest, "Known size"},
              {"SPACE_TO_BATCH_ND", space_to_batch, "Known blocks"},
              {"SPACE_TO_DEPTH", space_to_depth},
          }};
}

}  // namespace ingot::compiler::importer::tflite
