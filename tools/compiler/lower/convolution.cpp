// Lowers a float convolution to a Conv, Depthwise or Winograd step for each image of its batch,
// or to their Float16 forms.

#include "compiler/lower/lowering.hpp"
#include "compiler/lower/pack.hpp"
#include "compiler/lower/tiled_layer.hpp"

namespace ingot::compiler {
namespace {

/// The same convolution, with `pixels` neighbouring outputs seen as one of that many more filters.
catalogue::Layer with_joined_pixels(catalogue::Layer layer, std::int64_t pixels) {
  const schema::Axis x = layer.window.x();
  const schema::Axis wider(x.size() + (pixels - 1) * x.stride(), x.stride() * pixels, x.dilation(),
                           x.pad());
  layer.window = schema::Window(layer.window.y(), wider);
  layer.filters *= pixels;
  layer.width /= pixels;
  return layer;
}

/// How many pixels to join, so that a convolution of few filters fills its vectors; or 1.
std::int64_t choose_joined_pixels(const catalogue::Layer& layer, const Target& target) {
  if (layer.groups != 1 || layer.window.x().dilation() != 1 || layer.window.x().size() == 1) {
    return 1;
  }
  const auto cycles = [&](std::int64_t pixels) {
    return TiledLayer(Type::Float32, with_joined_pixels(layer, pixels), target, {false, true})
        .cycles(layer.height);
  };
  const std::int64_t most = float_lanes(target) / layer.filters;
  std::int64_t best = 1;
  for (std::int64_t pixels = 2; pixels <= most; ++pixels) {
    best = layer.width % pixels == 0 && cycles(pixels) < 0.85 * cycles(best) ? pixels : best;
  }
  return best;
}

class ConvLowering {
 public:
  ConvLowering(Lowering& lowering, const op::Conv& conv)
      : lowering_(lowering),
        conv_(conv),
        filters_{view_as<float>(*lowering.graph[lowering.input(1)].data),
                 view_as<float>(*lowering.graph[lowering.input(2)].data), conv.activation.slopes},
        type_(lowering.graph[lowering.output()].type),
        is_one_step_(conv.window.is_pointwise() && !conv.planar) {
    const Extent output = access(lowering.output(), 0);
    const std::int64_t channels = lowering.shape(lowering.input(1))[3];
    const bool reads_unsigned = lowering.graph[lowering.input()].type == Type::UInt8;
    const bool is_depthwise = !conv.planar && !reads_unsigned && channels == 1 &&
                              filters_.count() == conv.groups && conv.groups > 1;
    const std::int64_t groups = is_depthwise ? 1 : conv.groups;
    layer_ = {stored(conv.window), groups,        channels,     filters_.count() / groups,
              output.height,       output.width,  is_depthwise, conv.window.is_pointwise(),
              conv.planar,         reads_unsigned};
  }

  void lower() {
    const LowerOptions& options = lowering_.options;
    // The zero weights of joined pixels are no work of the model's.
    const std::int64_t macs = layer_.height * layer_.row_macs();
    if (options.optimises && type_ == Type::Float32 && !layer_.is_depthwise &&
        !layer_.reads_planes && writes_whole_pixels()) {
      joined_ = choose_joined_pixels(layer_, options.target);
      layer_ = with_joined_pixels(layer_, joined_);
    }
    const bool allows_winograd =
        options.optimises && !layer_.reads_planes && !layer_.reads_unsigned;
    const TiledLayer tiled(type_, layer_, options.target, {options.is_frugal, allows_winograd});
    if (options.optimises && lower_as_bands(lowering_, tiled.cycles(layer_.height))) {
      return;
    }
    const Access weights = packed(tiled.tiling());
    const Parameters parameters = type_ == Type::Float16 ? half_parameters_for(tiled.tiling())
                                                         : parameters_for(tiled.tiling());
    for (std::int64_t item = 0; item < (is_one_step_ ? 1 : lowering_.shape(lowering_.input())[0]);
         ++item) {
      std::vector<Access> inputs{image(item), weights};
      if (lowering_.node().inputs.size() > 3) {
        inputs.push_back(result(lowering_.input(3), item));
      }
      Step& step = lowering_.add_step(inputs, {result(lowering_.output(), item)});
      step.parameters = parameters;
      tiled.describe(step);
      step.macs = macs;
    }
  }

 private:
  Access access(TensorId id, std::int64_t item) const {
    return is_one_step_ ? lowering_.access(id) : lowering_.image(id, item);
  }

  Access image(std::int64_t item) const {
    const Shape& shape = lowering_.shape(lowering_.input());
    return conv_.planar ? lowering_.access(lowering_.input(), {shape[1] * shape[2], shape[3], 1})
                        : access(lowering_.input(), item);
  }

  /// The output or the residual.
  Access result(TensorId id, std::int64_t item) const {
    Access pixels = access(id, item);
    if (joined_ > 1) {
      pixels.width = layer_.width;
      pixels.channels = pixels.pixel_stride = layer_.filters;
    }
    return pixels;
  }

  bool writes_whole_pixels() const {
    const auto is_whole = [&](TensorId id) { return access(id, 0).pixel_stride == layer_.filters; };
    return is_whole(lowering_.output()) &&
           (lowering_.node().inputs.size() <= 3 || is_whole(lowering_.input(3)));
  }

  Bytes pack(const catalogue::Tiling& tiling) const {
    if (tiling.output_side != 0) {
      const std::vector<float> points = winograd_weights(filters_, tiling.output_side);
      return pack_panels({points, filters_.bias, filters_.slopes}, layer_.groups, tiling.tile);
    }
    if (joined_ == 1) {
      return pack_panels(filters_, layer_.groups, tiling.tile);
    }
    const WindowAxis& axis = conv_.window.x;
    const JoinedFilters wide(filters_, joined_, axis.size * layer_.channels,
                             axis.stride * layer_.channels);
    return pack_panels(wide.filters(), layer_.groups, tiling.tile);
  }

  /// Each turn of an unrolled loop has the same weights, which are packed once.
  Access packed(const catalogue::Tiling& tiling) const {
    ConstantPool::Recipe recipe{type_ == Type::Float16 ? "half panels" : "panels",
                                {layer_.groups, tiling.tile, tiling.output_side},
                                {lowering_.shared_input(1), lowering_.shared_input(2),
                                 lowering_.constants.share(bytes_of(conv_.activation.slopes))}};
    if (joined_ > 1) {
      const WindowAxis& axis = conv_.window.x;
      recipe.numbers.insert(recipe.numbers.end(),
                            {joined_, axis.size, axis.stride, layer_.channels});
    }
    return lowering_.constant(type_, lowering_.constants.made(recipe, [&] {
      return type_ == Type::Float16 ? halves_of(pack(tiling)) : pack(tiling);
    }));
  }

  schema::Activation stored_activation() const {
    return {conv_.activation.min, conv_.activation.max, conv_.activation.kind};
  }

  Parameters half_parameters_for(const catalogue::Tiling& tiling) const {
    const schema::Window window = layer_.window;
    const schema::Activation activation = stored_activation();
    if (layer_.is_depthwise) {
      return [window, activation, tiling](Writer& writer) {
        return schema::CreateFloat16Depthwise(writer, &window, &activation, tiling.tile);
      };
    }
    if (tiling.output_side != 0) {
      return [window, activation, tiling](Writer& writer) {
        return schema::CreateFloat16Winograd(writer, &window, &activation, tiling.output_side,
                                             tiling.tile, tiling.block);
      };
    }
    return [window, activation, tiling, groups = layer_.groups](Writer& writer) {
      return schema::CreateFloat16Conv(writer, &window, &activation, groups, tiling.tile,
                                       tiling.block);
    };
  }

  Parameters parameters_for(const catalogue::Tiling& tiling) const {
    const schema::Window window = layer_.window;
    const schema::Activation activation = stored_activation();
    if (layer_.is_depthwise) {
      return [window, activation, tiling](Writer& writer) {
        return schema::CreateDepthwise(writer, &window, &activation, tiling.tile);
      };
    }
    if (tiling.output_side != 0) {
      const ConstantPool::Shared gains = lowering_.constants.made(
          {"gains", {layer_.channels}, {lowering_.shared_input(1)}},
          [&] { return bytes_of(channel_gains(filters_, layer_.channels)); });
      return [window, activation, tiling, gains](Writer& writer) {
        const Span<const float> values = view_as<float>(*gains);
        return schema::CreateWinograd(writer, &window, &activation, tiling.output_side, tiling.tile,
                                      tiling.block,
                                      writer.CreateVector(values.data(), values.size()));
      };
    }
    const std::int64_t planes = conv_.planar ? layer_.channels * layer_.groups : 0;
    // Bytes are always finite, so their zero weights do no harm.
    const std::int64_t joined = layer_.reads_unsigned ? 1 : joined_;
    return [window, activation, tiling, planes, joined, groups = layer_.groups,
            border = conv_.border](Writer& writer) {
      return schema::CreateConvDirect(writer, &window, &activation, groups, tiling.tile, planes,
                                      border.empty() ? nullptr : &border, tiling.block, joined);
    };
  }

  Lowering& lowering_;
  const op::Conv& conv_;
  Filters filters_;
  Type type_;
  /// A pointwise convolution takes a whole batch, of any rank, as one image.
  bool is_one_step_;
  catalogue::Layer layer_;
  /// How many neighbouring outputs are seen as one.
  std::int64_t joined_ = 1;
};

}  // namespace

void lower_node(Lowering& lowering, const op::Conv& conv) {
  ConvLowering(lowering, conv).lower();
}

}  // namespace ingot::compiler
