// What ONNX Runtime's optimisers leave in a model that they have saved.

#include <algorithm>

#include "compiler/import/onnx/operators/activation.hpp"
#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/convolution.hpp"
#include "compiler/import/onnx/operators/matrix.hpp"
#include "compiler/import/onnx/operators/movement.hpp"
#include "compiler/import/onnx/operators/normalisation.hpp"
#include "compiler/import/onnx/operators/pooling.hpp"

namespace ingot::compiler::importer {
namespace {

Value plus_input(const Call& call, Value x, std::size_t index) {
  return call.has_input(index) ? x + fitted(call.input(index), x, "a term to add") : x;
}

/// Applies the attribute "activation", whose first parameters these are.
Value activated(const Call& call, Value x, const std::vector<float>& given) {
  if (call.text("activation", "").empty()) {
    return x;
  }
  const NamedActivation& activation = find_activation(call.text("activation"));
  NamedActivation::Parameters parameters = activation.defaults;
  std::copy_n(given.begin(), std::min(given.size(), parameters.size()), parameters.begin());
  return activation.apply(x, parameters);
}

Value fused_conv(Call& call) {
  const Value y = convolve(call, call.input(0), call.input(1), call.optional_input(2));
  return activated(call, plus_input(call, y, 3), call.numbers("activation_params"));
}

Value channels_last_conv(Call& call) {
  return channels_last(convolve(call, channels_first(call.input(0)), channels_first(call.input(1)),
                                call.optional_input(2)));
}

/// Unlike NhwcConv's, its weights have their channels first.
Value channels_last_fused_conv(Call& call) {
  const Value y = channels_last(
      convolve(call, channels_first(call.input(0)), call.input(1), call.optional_input(2)));
  return activated(call, plus_input(call, y, 3), call.numbers("activation_params"));
}

Value channels_last_max_pool(Call& call) {
  return channels_last(maximum_pool(call, channels_first(call.input_of_rank(0, 3, any_rank))));
}

Value fused_gemm(Call& call) {
  std::vector<float> parameters;
  for (const char* name : {"activation_alpha", "activation_beta", "activation_gamma"}) {
    if (call.has(name)) {
      if (parameters.empty() && !call.has("activation_alpha")) {
        parameters.push_back(find_activation(call.text("activation")).defaults[0]);
      }
      parameters.push_back(call.number(name));
    }
  }
  return activated(call, gemm(call, call.input(0), call.input(1), call.optional_input(2)),
                   parameters);
}

Value fused_matmul(Call& call) {
  const auto operand = [&](std::size_t index, const std::string& letter) {
    Value x = call.input(index);
    x = call.flag("transBatch" + letter) ? move_axis(x, 0, -2) : x;
    return call.flag("trans" + letter) && x.rank() > 1 ? swap_last_axes(x) : x;
  };
  const Value y = matmul(operand(0, "A"), operand(1, "B"));
  return call.number("alpha", 1.0F) == 1 ? y : y * call.number("alpha");
}

Value bias_gelu(Call& call) {
  return unary(UnaryFunction::Gelu, plus_input(call, call.input(0), 1));
}

Value fast_gelu(Call& call) {
  return tanh_gelu(plus_input(call, call.input(0), 1));
}

Value gemm_fast_gelu(Call& call) {
  return tanh_gelu(plus_input(call, matmul(call.input(0), call.input(1)), 2));
}

Value bias_split_gelu(Call& call) {
  const Value x = plus_input(call, call.input(0), 1);
  const Values halves = split(x, -1, Shape(2, x.size(-1) / 2));
  return halves[0] * unary(UnaryFunction::Gelu, halves[1]);
}

Value quick_gelu(Call& call) {
  return swish(call.input(0), call.number("alpha", 1.702F));
}

Value bias_add(Call& call) {
  return plus_input(call, plus_input(call, call.input(0), 1), 2);
}

Value normalise_features(const Call& call, Value x, bool centre, Value scale, Value bias) {
  return normalise_from(x, normalise_axis(-1, x.rank()), {call.number("epsilon", 1e-12F), centre},
                        scale, bias);
}

template <bool Centre>
void skip_layer_normalization(Call& call) {
  const Value total = plus_input(call, plus_input(call, call.input(0), Centre ? 4 : 3), 1);
  call.set_output(0, normalise_features(call, total, Centre, call.input(2),
                                        Centre ? call.optional_input(3) : Value()));
  call.set_output(3, total);
}

void embed_layer_normalization(Call& call) {
  const Value words = call.input_of_rank(0, 2);
  const Value positions = call.has_input(8) ? call.input(8) : iota(call, words.size(1));
  Value total = gather(call.input(2), words, 0) + gather(call.input(3), positions, 0);
  total = call.has_input(1) ? total + gather(call.input(4), call.input(1), 0) : total;
  call.set_output(0, normalise_features(call, total, true, call.input(5), call.input(6)));
  call.set_output(1, call.has_input(7) ? element(sum(call.input_of_rank(7, 2), {1}), 1, 0)
                                       : filled(call.builder(), Type::Int32, {words.size(0)}, 0));
  call.set_output(2, total);
}

Value group_norm(Call& call) {
  const bool is_last = call.flag("channels_last", true);
  const Value x = call.input_of_rank(0, 4);
  Value y = normalise_groups(is_last ? channels_first(x) : x, call.integer("groups"),
                             call.number("epsilon", 1e-5F), call.input(1), call.input(2));
  y = call.flag("activation") ? swish(y, 1) : y;
  return is_last ? channels_last(y) : y;
}

Value pairwise_distances(Call& call) {
  const Value gaps = unsqueeze(call.input_of_rank(0, 2), 1) - call.input_of_rank(1, 2);
  const Value squares = element(sum(square(gaps), {2}), 2, 0);
  return call.choice("metric", {"sqeuclidean", "euclidean"}) == "euclidean" ? square_root(squares)
                                                                            : squares;
}

}  // namespace

Family vendor_operators() {
  return {"Fused by ONNX Runtime",
          {
              {"com.microsoft:BiasAdd", {1}, 3, "", bias_add},
              {"com.microsoft:BiasGelu", {1}, 2, "", bias_gelu},
              {"com.microsoft:BiasSplitGelu", {1}, 2, "", bias_split_gelu},
              {"com.microsoft:CDist", {1}, 2, "metric", pairwise_distances},
              {"com.microsoft:EmbedLayerNormalization",
               {1},
               9,
               "epsilon mask_index_type",
               embed_layer_normalization},
              {"com.microsoft:FastGelu", {1}, 2, "", fast_gelu},
              {"com.microsoft:FusedConv",
               {1},
               4,
               "activation activation_params auto_pad dilations group kernel_shape pads strides",
               fused_conv},
              {"com.microsoft:FusedGemm",
               {1},
               3,
               "activation activation_alpha activation_beta activation_gamma alpha beta transA "
               "transB",
               fused_gemm},
              {"com.microsoft:FusedMatMul",
               {1},
               2,
               "alpha transA transB transBatchA transBatchB",
               fused_matmul},
              {"com.microsoft:Gelu", {1}, 1, "", bias_gelu},
              {"com.microsoft:GemmFastGelu", {1}, 3, "", gemm_fast_gelu},
              {"com.microsoft:GroupNorm",
               {1},
               3,
               "activation channels_last epsilon groups",
               group_norm},
              {"com.microsoft:NhwcConv",
               {1},
               3,
               "auto_pad dilations group kernel_shape pads strides",
               channels_last_conv},
              {"com.microsoft:NhwcFusedConv",
               {1},
               4,
               "activation activation_params auto_pad dilations group kernel_shape pads strides",
               channels_last_fused_conv},
              {"com.microsoft:NhwcMaxPool",
               {1},
               1,
               "auto_pad ceil_mode dilations kernel_shape pads storage_order strides",
               channels_last_max_pool},
              {"com.microsoft:QuickGelu", {1}, 1, "alpha", quick_gelu},
              {"com.microsoft:SkipLayerNormalization",
               {1},
               5,
               "epsilon",
               skip_layer_normalization<true>},
              {"com.microsoft:SkipSimplifiedLayerNormalization",
               {1},
               4,
               "epsilon",
               skip_layer_normalization<false>},
              {"com.microsoft:TransposeMatMul", {1}, 2, "alpha transA transB", fused_matmul},
          }};
}

}  // namespace ingot::compiler::importer
