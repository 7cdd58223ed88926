// A *hybrid* layer, as dynamic-range quantisation makes it, has float inputs and integer weights.
// It rounds its input to bytes by that input's own range, as TFLite does, so that the weights stay
// bytes in the plan.

#include "compiler/import/tflite/layers/filter.hpp"

#include "compiler/import/onnx/operators/conv_transpose.hpp"
#include "compiler/import/onnx/operators/convolution.hpp"
#include "compiler/import/onnx/operators/matrix.hpp"
#include "compiler/import/tflite/registry.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

/// Whether the second input is such weights, with no zero point and scales along that axis at most.
bool is_hybrid(const Layer& layer, std::int64_t filter_axis) {
  const Encoding weights = layer.encoding(1);
  return layer.stored(0).type == Type::Float32 && layer.stored(1).type == Type::Int8 && weights &&
         layer.stored(1).tensor().is_constant() &&
         weights.zero_points == Shape(weights.scales.size(), 0) &&
         (weights.scales.size() == 1 || weights.axis == filter_axis);
}

Value weight_scales(const Layer& layer) {
  return vector_constant(layer.call(), layer.encoding(1).scales);
}

struct Rounded {
  Value bytes;
  /// One for each range, with the rank of the bytes. A symmetric range has no zero point.
  Value scale;
  Value zero_point;
};

/// Each position of the first `kept` axes has a range of its own.
Rounded rounded_by_range(Value x, int kept, bool is_asymmetric) {
  const Axes axes = axis_range(kept, x.rank());
  const auto step_of = [](Value range, double steps) {
    return masked(less(scalar_like(range, 0), range), range / steps, 1);
  };
  const auto bytes_of = [](Value steps) {
    return convert(unary(UnaryFunction::Round, clamp(steps, INT8_MIN, INT8_MAX)), Type::Int8);
  };
  if (!is_asymmetric) {
    const Value scale = step_of(reduce(Reduction::Maximum, absolute(x), axes), INT8_MAX);
    return {bytes_of(x / scale), scale};
  }
  const Value low = clamp(reduce(Reduction::Minimum, x, axes), -infinity, 0);
  const Value scale = step_of(clamp(reduce(Reduction::Maximum, x, axes), 0, infinity) - low, 255);
  const Value zero_point = bytes_of(negative(low / scale) + INT8_MIN);
  return {bytes_of(x / scale + as_float(zero_point)), scale, zero_point};
}

/// Rows [n, depth] by bytes [depth, units].
Value hybrid_product(const Layer& layer, Value rows, Value weights, bool is_asymmetric) {
  const Rounded x = rounded_by_range(rows, 1, is_asymmetric);
  const Value zero_points = x.zero_point ? reshape(x.zero_point, {rows.size(0)}) : Value();
  const Value sums = layer.onnx("MatMulInteger", {x.bytes, weights, zero_points}).value;
  return as_float(sums) * x.scale * fitted(weight_scales(layer), sums, "the list of scales");
}

Results fully_connected(const Layer& layer) {
  const auto& options = layer.options<schema::FullyConnectedOptions>();
  if (options.weights_format() != 0) {
    refuse("its weights are shuffled for one processor, which is not supported");
  }
  const Value given = layer.input(0, 1);
  const Value stored = layer.call().of_rank(layer.stored(1).tensor(), 1, 2, 2);
  const std::int64_t units = stored.size(0);
  const std::int64_t depth = bounded(stored.size(1), 1, "the depth of its weights");
  const Value rows = reshape(given, {given.count() / depth, depth});
  const Value bias = layer.bias(2, units, 0, 1);
  Value y =
      is_hybrid(layer, 0)
          ? hybrid_product(layer, rows, swap_last_axes(stored), options.asymmetric_inputs()) + bias
          : dense(options.keep_rank() ? given : rows, layer.input(1), bias);
  if (options.keep_rank()) {
    y = reshape(y, joined(sizes(given.shape(), 0, given.rank() - 1), {units}));
  }
  return activated(layer, y, options.activation());
}

Results batch_matmul(const Layer& layer) {
  const auto& options = layer.options<schema::BatchMatMulOptions>();
  const auto turned = [](Value x, bool turns) { return turns ? swap_last_axes(x) : x; };
  const Value left = turned(layer.input(0, 2), options.transpose_left());
  if (is_hybrid(layer, options.transpose_right() ? 0 : 1) && layer.stored(1).value.rank() == 2) {
    const Value y = hybrid_product(layer, merge_axes(left, 0, left.rank() - 1),
                                   turned(layer.stored(1).value, options.transpose_right()),
                                   options.asymmetric_inputs());
    return regroup(y, 0, 1, sizes(left.shape(), 0, left.rank() - 1));
  }
  const Value right = turned(layer.input(1, 2), options.transpose_right());
  const Value y = matmul(left, right);
  if (layer.encoding(0) && layer.declared_output().type() == schema::TensorType::INT32) {
    refuse("a quantised product with an int32 output is not supported");
  }
  return y;
}

template <class Options>
Windows plane_windows(const Options& options, Value x, Value weights) {
  return {padded({weights.size(1), options.stride_y(), options.dilation_y()}, options.padding(),
                 x.size(1)),
          padded({weights.size(2), options.stride_x(), options.dilation_x()}, options.padding(),
                 x.size(2))};
}

/// The image and the weights have their channels last.
Value convolved(const Layer& layer, Value x, Value weights, Value bias, const Windows& windows) {
  const std::int64_t depth = bounded(weights.size(-1), 1, "the depth of its weights");
  const std::int64_t groups = std::max<std::int64_t>(x.size(-1) / depth, 1);
  if (groups * depth != x.size(-1) || weights.size(0) % groups != 0) {
    refuse("its input {} does not suit its weights {}", to_string(x.shape()),
           to_string(weights.shape()));
  }
  check_windows_fit(windows, sizes(x.shape(), 1));
  if (windows.size() == 2 && are_constant({weights, bias})) {
    return layer.builder().add(op::Conv{as_plane(windows), groups}, {x, weights, bias});
  }
  return channels_last(
      convolve(layer.call(), channels_first(x), channels_first(weights), bias, windows, groups));
}

/// Weights with a scale for each filter go with an asymmetric range.
Value hybrid_convolution(const Layer& layer, Value images, Value weights, const Windows& windows) {
  const Window window = as_plane(windows);
  const std::vector<Attribute> attributes{
      attribute("strides", {window.y.stride, window.x.stride}),
      attribute("dilations", {window.y.dilation, window.x.dilation}),
      attribute("pads", {window.y.before, window.x.before, window.y.after, window.x.after}),
      attribute("group", images.size(3) / bounded(weights.size(3), 1, "the depth of its weights"))};
  Values results;
  const std::int64_t batch = layer.call().reserve_steps(images.size(0));
  for (std::int64_t image = 0; image < batch; ++image) {
    const Rounded x =
        rounded_by_range(slice(images, 0, image, 1), 0, layer.encoding(1).scales.size() > 1);
    const Item sums =
        layer.onnx("ConvInteger", {channels_first(x.bytes), channels_first(weights), x.zero_point},
                   attributes);
    const Value y = as_float(channels_last(sums.value));
    results.push_back(y * (x.scale * fitted(weight_scales(layer), y, "the list of scales")));
  }
  return concat(results, 0);
}

/// `FilterAxis` is where the file's weights have their filters.
template <class Options, int FilterAxis>
Results convolution(const Layer& layer) {
  const auto& options = layer.options<Options>();
  const auto filters_first = [&](Value weights) {
    layer.call().of_rank(weights, 1, 4, 4);
    return FilterAxis == 0 ? weights : transpose(weights, {3, 1, 2, 0});
  };
  const Value x = layer.input(0, 4, 4);
  const bool rounds = is_hybrid(layer, FilterAxis);
  const Value weights = filters_first(rounds ? layer.stored(1).value : layer.input(1));
  const Value bias = layer.bias(2, weights.size(0), 0, 1);
  const Windows windows = plane_windows(options, x, weights);
  return activated(layer,
                   rounds ? hybrid_convolution(layer, x, weights, windows) + bias
                          : convolved(layer, x, weights, bias, windows),
                   options.activation());
}

Results convolution_3d(const Layer& layer) {
  const auto& options = layer.options<schema::Conv3DOptions>();
  const Value x = layer.input(0, 5, 5);
  const Value weights = move_axis(layer.input(1, 5, 5), 4, 0);
  const Shape strides{options.stride_z(), options.stride_y(), options.stride_x()};
  const Shape dilations{options.dilation_z(), options.dilation_y(), options.dilation_x()};
  Windows windows;
  for (int axis = 0; axis < 3; ++axis) {
    windows.push_back(padded({weights.size(1 + axis), strides[axis], dilations[axis]},
                             options.padding(), x.size(1 + axis)));
  }
  return activated(layer,
                   convolved(layer, x, weights, layer.bias(2, weights.size(0), 0, 1), windows),
                   options.activation());
}

Results transpose_conv(const Layer& layer) {
  const auto& options = layer.options<schema::TransposeConvOptions>();
  const Shape shape = layer.known(0);
  expect_count(shape.size(), 4, "the output's shape");
  const Value weights = layer.input(1, 4, 4);
  Value x = layer.input(2, 4, 4);
  if (layer.encoding(1) && !layer.encoding(2)) {  // Hybrid, though its weights become floats.
    const Rounded rounded = rounded_by_range(x, 1, true);
    x = (as_float(rounded.bytes) - as_float(rounded.zero_point)) * rounded.scale;
  }
  const Value y = transposed_convolution(
      layer, x, weights, layer.bias(3, weights.size(0), 2, 1), options.padding(),
      {options.stride_y(), options.stride_x()}, sizes(shape, 1, 3));
  return activated(layer, y, options.activation());
}

}  // namespace

WindowAxis padded(WindowAxis window, schema::Padding padding, std::int64_t inputs) {
  bounded(window.size, 1, "the size of its window");
  bounded(window.stride, 1, "a stride");
  bounded(window.dilation, 1, "a dilation");
  bounded(window.extent(), 1, "the size of its dilated window");
  if (padding != schema::Padding::SAME && padding != schema::Padding::VALID) {
    refuse("its padding is neither SAME nor VALID");
  }
  const std::int64_t total = padding == schema::Padding::SAME ? same_padding(window, inputs) : 0;
  window.before = total / 2;
  window.after = total - window.before;
  return window;
}

Value dense(Value x, Value weights, Value bias) {
  if (!are_constant({weights, bias}) || x.type() != Type::Float32) {
    return matmul(x, swap_last_axes(weights)) + bias;
  }
  return x.builder().add(op::Conv{}, {x, regroup(weights, 1, 1, {1, 1}), bias});
}

Value transposed_convolution(const Layer& layer, Value x, Value weights, Value bias,
                             schema::Padding padding, const Shape& strides, const Shape& image) {
  expect_count(weights.size(3), x.size(3), "the last axis of its weights");
  Windows windows;
  for (int axis = 0; axis < 2; ++axis) {
    // The padding is that of the convolution which this one reverses.
    const std::int64_t outputs = bounded(image[axis], 1, "an output size");
    WindowAxis& window =
        windows.emplace_back(padded({weights.size(1 + axis), strides[axis]}, padding, outputs));
    expect_count(x.size(1 + axis), window.outputs(outputs), "an axis of its input");
    window.after = (x.size(1 + axis) - 1) * window.stride + window.size - window.before - outputs;
  }
  return channels_last(convolve_transposed(layer.call(), channels_first(x),
                                           move_axis(weights, 3, 0), bias, windows, 1));
}

Table filter_layers() {
  return {"Convolutions and products",
          {
              {"BATCH_MATMUL", batch_matmul},
              {"CONV_2D", convolution<schema::Conv2DOptions, 0>},
              {"CONV_3D", convolution_3d},
              {"DEPTHWISE_CONV_2D", convolution<schema::DepthwiseConv2DOptions, 3>},
              {"FULLY_CONNECTED", fully_connected, "Weights that are not shuffled"},
              {"TRANSPOSE_CONV", transpose_conv, "Known shape"},
          }};
}

}  // namespace ingot::compiler::importer::tflite
