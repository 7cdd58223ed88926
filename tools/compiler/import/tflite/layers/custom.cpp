#include <algorithm>

#include "compiler/import/common/variables.hpp"
#include "compiler/import/tflite/layers/audio.hpp"
#include "compiler/import/tflite/layers/custom_options.hpp"
#include "compiler/import/tflite/layers/detection.hpp"
#include "compiler/import/tflite/layers/filter.hpp"
#include "compiler/import/tflite/registry.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

/// MediaPipe's options are the bytes of a C struct of 32-bit integers, which begins like this.
enum Field : std::uint8_t { padding_kind, stride_x, stride_y, width, height, fused };

Shape fields_of(const Layer& layer, Field last) {
  std::vector<std::int32_t> fields(last + 1);
  const std::size_t bytes = fields.size() * sizeof(std::int32_t);
  if (layer.custom_options().size() < bytes) {
    refuse("its options have {} bytes, but need {}", layer.custom_options().size(), bytes);
  }
  std::memcpy(fields.data(), layer.custom_options().data(), bytes);
  return {fields.begin(), fields.end()};
}

/// The struct counts from 1.
schema::Padding padding_of(const Shape& fields) {
  return static_cast<schema::Padding>(std::clamp<std::int64_t>(fields[padding_kind], 0, 3) - 1);
}

Results transposed_with_bias(const Layer& layer) {
  const Shape fields = fields_of(layer, stride_y);
  const Value x = layer.input(0, 4, 4);
  const Value weights = layer.input(1, 4, 4);
  const Shape strides{fields[stride_y], fields[stride_x]};
  Shape image;
  for (int axis = 0; axis < 2; ++axis) {
    const bool is_same = padding_of(fields) == schema::Padding::SAME;
    image.push_back((x.size(1 + axis) - 1) * strides[axis] +
                    (is_same ? strides[axis] : weights.size(1 + axis)));
  }
  return transposed_convolution(layer, x, weights, layer.bias(2, weights.size(0), 0, 1),
                                padding_of(fields), strides, image);
}

Shape pooling_fields(const Layer& layer) {
  Shape fields = fields_of(layer, fused);
  if (fields[stride_x] != fields[width] || fields[stride_y] != fields[height] ||
      fields[fused] != 0) {
    refuse("its strides must be the size of its window, and it must have no activation");
  }
  return fields;
}

/// Each position counts along the rows of its window, and is a float.
Results pooling_with_positions(const Layer& layer) {
  const Shape fields = pooling_fields(layer);
  const Value x = layer.input(0, 4, 4);
  const Windows windows{padded({fields[height], fields[height]}, padding_of(fields), x.size(1)),
                        padded({fields[width], fields[width]}, padding_of(fields), x.size(2))};
  check_windows_fit(windows, sizes(x.shape(), 1));
  Value blocks = x;
  for (const int axis : {2, 1}) {
    const WindowAxis& window = windows[axis - 1];
    const std::int64_t count = window.outputs(x.size(axis));
    blocks = pad_axis(blocks, axis, window.before,
                      count * window.size - window.before - x.size(axis), -infinity);
    blocks = regroup(blocks, axis, axis + 1, {count, window.size});
  }
  const Value taps = merge_axes(move_axis(blocks, 2, 3), 3, 5);
  return Values{layer.builder().add(op::Pool{as_plane(windows)}, {x}),
                as_float(element(reduce(Reduction::ArgMax, taps, {3}), 3, 0))};
}

Results unpooling(const Layer& layer) {
  const Shape fields = pooling_fields(layer);
  const Value x = layer.input(0, 4, 4);
  expect_shape(layer.input(1), x.shape(), "its tensor of positions");
  const Shape window{bounded(fields[height], 1, "a size"), bounded(fields[width], 1, "a size")};
  const Shape spread{x.size(0), x.size(1), 1, x.size(2), 1, x.size(3)};
  const Value taps =
      reshape(as_float(iota(layer.call(), element_count(window))), {window[0], 1, window[1], 1});
  const Value positions = unary(UnaryFunction::Floor, layer.input(1));
  const Value y = masked(equal(reshape(positions, spread), taps), reshape(x, spread), 0);
  return merge_axes(merge_axes(y, 3, 5), 1, 3);
}

/// Its output keeps the last few inputs. A second one says whether a whole stride has come.
Results circular_buffer(const Layer& layer) {
  const std::int64_t period = CustomOptions(layer).count("cycles_max");
  const Value old = layer.recall_output();
  const Value x = layer.like_output(0).tensor();
  expect_count(x.size(1), 1, "its input's axis of time");
  const Value rows = concat({slice(old, 1, 1, old.size(1) - 1), x}, 1);
  if (layer.call().output_count() == 1) {
    if (period != 1) {
      refuse("it ends {} of every {} runs early, which a plan cannot do", period - 1, period);
    }
    return rows;
  }
  Variables& variables = layer.call().variables();
  const std::string name = layer.call().node().name + "/phase";
  const std::size_t counter =
      variables.declare(fmt::format("phase {}", fmt::ptr(&layer.declared_output())), name);
  const Value zero = layer.builder().scalar(Type::Int32, 0);
  const Value phase = binary(BinaryFunction::Modulo, variables.read(counter, zero) + 1,
                             scalar_like(zero, static_cast<double>(period)));
  variables.assign(counter, phase, zero);
  return Values{rows, reshape(equal(phase, zero), numbers_of(layer.declared_output(1).shape()))};
}

}  // namespace

Table custom_layers() {
  constexpr std::string_view tiling = "MediaPipe's. Windows that do not overlap";
  return {"Custom operators",
          {
              {"AudioSpectrogram", audio_spectrogram},
              {"CIRCULAR_BUFFER", circular_buffer,
               "TensorFlow Lite Micro's. A `cycles_max` of 1, unless a second output says which "
               "runs count"},
              {"Convolution2DTransposeBias", transposed_with_bias, "MediaPipe's"},
              {"MaxPoolingWithArgmax2D", pooling_with_positions, tiling},
              {"MaxUnpooling2D", unpooling, tiling},
              {"Mfcc", mfcc, "Known sample rate"},
              {"TFLite_Detection_PostProcess", detection_post_process,
               "Fast and regular. Rows behind the detections are zero"},
          }};
}

}  // namespace ingot::compiler::importer::tflite
