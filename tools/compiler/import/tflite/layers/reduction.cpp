#include "compiler/graph/fourier.hpp"
#include "compiler/import/tflite/registry.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

Item reduced(const Layer& layer, std::string_view type, const Item& x) {
  return layer.onnx(type, {x, layer.integers(layer.known(1))},
                    {attribute("keepdims", layer.options<schema::ReducerOptions>().keep_axes()),
                     attribute("noop_with_empty_axes", 1)});
}

Results reduce_mean(const Layer& layer) {
  return reduced(layer, "ReduceMean", layer.real(0));
}

Results reduce_sum(const Layer& layer) {
  return reduced(layer, "ReduceSum", layer.real(0));
}

Results reduce_product(const Layer& layer) {
  return reduced(layer, "ReduceProd", layer.real(0));
}

Results reduce_maximum(const Layer& layer) {
  return reduced(layer, "ReduceMax", layer.real(0));
}

Results reduce_minimum(const Layer& layer) {
  return reduced(layer, "ReduceMin", layer.like_output(0));
}

template <bool Largest>
Results arg_extreme(const Layer& layer) {
  return layer.onnx(Largest ? "ArgMax" : "ArgMin", {layer.stored(0)},
                    {attribute("axis", layer.call().known_integer(1)), attribute("keepdims", 0)});
}

Results cumulative_sum(const Layer& layer) {
  const auto& options = layer.options<schema::CumsumOptions>();
  return layer.onnx(
      "CumSum", {layer.real(0), layer.stored(1)},
      {attribute("exclusive", options.exclusive()), attribute("reverse", options.reverse())});
}

Results top_k(const Layer& layer) {
  const Item k = Item::of(convert(layer.stored(1).tensor(), Type::Int64));
  return layer.call().apply("TopK", {layer.like_output(0), k}, {}, 2);
}

Results l2_normalisation(const Layer& layer) {
  constexpr float least_norm = 1e-6F;
  const Value x = layer.input(0, 1);
  return activated(layer, x / clamp(norm(x, {x.rank() - 1}, 2), least_norm, infinity),
                   layer.options<schema::L2NormOptions>().activation());
}

Results real_fourier_2d(const Layer& layer) {
  const Shape lengths = layer.known(1);
  expect_count(lengths.size(), 2, "fft_length");
  Value x = layer.input(0, 2);
  for (const int axis : {-2, -1}) {
    x = pad_axis(x, axis, 0, bounded(lengths[2 + axis], 1, "a length") - x.size(axis));
  }
  const auto reserve = [&](const Shape& table) { layer.call().reserve_table(table); };
  x = fourier_transform(unsqueeze(x, -1), lengths[1] / 2 + 1, false, reserve);
  if (lengths[0] > 1) {
    x = move_axis(fourier_transform(move_axis(x, -3, -2), lengths[0], false, reserve), -2, -3);
  }
  return Item::of({element(x, -1, 0), element(x, -1, 1)}, Type::Float32);
}

template <int Part>
Results complex_part(const Layer& layer) {
  return layer.stored(0).member(Part);
}

Results complex_abs(const Layer& layer) {
  const Item x = layer.stored(0);
  return square_root(square(x.members()[0]) + square(x.members()[1]));
}

}  // namespace

Table reduction_layers() {
  constexpr std::string_view axes = "Known axes";
  return {"Reductions and spectra",
          {
              {"ARG_MAX", arg_extreme<true>, axes},
              {"ARG_MIN", arg_extreme<false>, axes},
              {"COMPLEX_ABS", complex_abs},
              {"CUMSUM", cumulative_sum, axes},
              {"IMAG", complex_part<1>},
              {"L2_NORMALIZATION", l2_normalisation},
              {"MEAN", reduce_mean, axes},
              {"REAL", complex_part<0>},
              {"REDUCE_ALL", reduce_minimum, axes},
              {"REDUCE_ANY", reduce_maximum, axes},
              {"REDUCE_MAX", reduce_maximum, axes},
              {"REDUCE_MIN", reduce_minimum, axes},
              {"REDUCE_PROD", reduce_product, axes},
              {"RFFT2D", real_fourier_2d,
               "Known lengths. Its complex result can be reshaped, sliced and transposed, and goes "
               "to COMPLEX_ABS, REAL or IMAG"},
              {"SUM", reduce_sum, axes},
              {"TOPK_V2", top_k},
          }};
}

}  // namespace ingot::compiler::importer::tflite
