// Each quantised operator is read as its definition: dequantise, compute in float, quantise. A
// later stage finds the integer steps in that, wherever it came from.

#include <algorithm>
#include <cmath>

#include "compiler/import/onnx/operators/block_quantised.hpp"
#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/convolution.hpp"
#include "compiler/import/onnx/operators/matrix.hpp"
#include "compiler/import/onnx/operators/pooling.hpp"

namespace ingot::compiler::importer {
namespace {

bool is_byte(Type type) {
  return type == Type::Int8 || type == Type::UInt8;
}

Value integers_at(const Call& call, std::size_t index) {
  const Value x = call.input(index);
  if (detail::is_float(x.type()) || x.type() == Type::Bool) {
    refuse("its input {} must hold integers, but is {}", index + 1, name_of(x.type()));
  }
  return x;
}

/// A scale or zero point that broadcasts to x: it is one number, or runs along an axis, or has one
/// number for each block of that axis.
Value spread(const Call& call, Value parameter, Value x, std::int64_t axis) {
  if (!parameter || parameter.count() == 1) {
    return parameter ? reshape(parameter, {}) : parameter;
  }
  const std::int64_t block = call.integer("block_size", 0);
  if (block <= 0) {
    if (x.rank() == 1 && parameter.shape() == x.shape() && axis > 0) {
      repair_axis_of_vector(call, axis);
      return parameter;
    }
    return fitted(parameter.rank() == 1 ? along(parameter, normalise_axis(axis, x.rank()), x.rank())
                                        : parameter,
                  x, "a scale or zero point");
  }
  return spread_blocks(call, parameter, x, normalise_axis(axis, x.rank()), block);
}

bool is_known_and_uniform(Value parameter) {
  if (!parameter.is_constant() || parameter.count() == 0) {
    return false;
  }
  const std::vector<float> values = parameter.floats();
  return std::equal(values.begin() + 1, values.end(), values.begin());
}

bool is_quantised_type(Type type) {
  return is_byte(type) || type == Type::Int16 || type == Type::UInt16;
}

/// What integers of that type mean once they are signed, if that is one known thing for the whole
/// tensor.
std::optional<Quantisation> per_tensor(Type type, Value scale, Value zero_point) {
  if (!is_quantised_type(type) || !is_known_and_uniform(scale) ||
      (zero_point && (zero_point.type() != type || !is_known_and_uniform(zero_point)))) {
    return std::nullopt;
  }
  const float step = scale.floats().front();
  const auto zero = static_cast<std::int32_t>(zero_point ? zero_point.integers().front() : 0);
  return std::isnormal(step) && step > 0
             ? std::optional(Quantisation{step, zero - unsigned_offset(type),
                                          is_byte(type) ? Type::Int8 : Type::Int16})
             : std::nullopt;
}

Value real_values(Value x, Value scale, Value zero_point) {
  if (const auto from = per_tensor(x.type(), scale, zero_point)) {
    return dequantise(x.type() == from->type ? x : flip_sign(x), *from);
  }
  return (zero_point ? as_float(x) - as_float(zero_point) : as_float(x)) * as_float(scale);
}

Value rounded_values(Value x, Value scale, Value zero_point, const ElementType& element) {
  if (!is_quantised_type(element.type)) {
    refuse("it can quantise to integers of up to 16 bits, but not to {}", name_of(element.type));
  }
  const auto lowest = static_cast<float>(element.lowest());
  const auto highest = static_cast<float>(element.highest());
  x = as_float(x);
  if (const auto to = per_tensor(element.type, scale, zero_point)) {
    if (element.narrow_bits != 0) {
      const auto zero = static_cast<float>(to->zero_point + unsigned_offset(element.type));
      x = clamp(x, (lowest - zero) * to->scale, (highest - zero) * to->scale);
    }
    const Value integers = quantise(x, *to);
    return element.type == to->type ? integers : flip_sign(integers);
  }
  const Value steps = unary(UnaryFunction::Round, x / as_float(scale));
  return convert(clamp(zero_point ? steps + as_float(zero_point) : steps, lowest, highest),
                 element.type);
}

/// The input at `index`, whose scale and zero point follow it.
Value real_input(const Call& call, std::size_t index, std::int64_t axis = 1) {
  const Value x = integers_at(call, index);
  return real_values(x, spread(call, call.input(index + 1), x, axis),
                     spread(call, call.optional_input(index + 2), x, axis));
}

/// The scale is the input at `index`, and the zero point follows it; without one the type is given.
Item rounded_item(const Call& call, Value y, std::size_t index, ElementType element,
                  std::int64_t axis) {
  const Value zero_point = call.optional_input(index + 1);
  element = zero_point ? call.item(index + 1).element_type() : element;
  return {rounded_values(y, spread(call, call.input(index), y, axis),
                         spread(call, zero_point, y, axis), element),
          nullptr, element.type, element.narrow_bits};
}

Value rounded_output(const Call& call, Value y, std::size_t index, Type type,
                     std::int64_t axis = 1) {
  return rounded_item(call, y, index, {type}, axis).value;
}

Value like_first_input(const Call& call, Value y, std::size_t index) {
  return rounded_output(call, y, index, call.input(0).type());
}

/// The attribute "output_dtype".
ElementType stated_type(const Call& call, Type fallback) {
  const std::int64_t code = call.integer("output_dtype", 0);
  return code == 0 ? ElementType{fallback} : element_type(code);
}

void quantize_linear(Call& call) {
  call.set_output(0, rounded_item(call, call.input(0), 1, stated_type(call, Type::UInt8),
                                  call.integer("axis", 1)));
}

void dequantize_linear(Call& call) {
  Item result = Item::of(real_input(call, 0, call.integer("axis", 1)));
  result.type = stated_type(call, call.item(1).type).type;
  if (!detail::is_float(result.type)) {
    refuse("its output would be {}, but must be a float", name_of(result.type));
  }
  call.set_output(0, result);
}

struct Dynamic {
  Value bytes;
  Value scale;
  Value zero_point;
};

Dynamic quantise_dynamically(Value x) {
  const auto extreme = [x](Reduction reduction) {
    return reshape(reduce(reduction, x, identity_perm(x.rank())), {});
  };
  const Value low = clamp(extreme(Reduction::Minimum), -infinity, 0);
  const Value range = clamp(extreme(Reduction::Maximum), 0, infinity) - low;
  // The standard's formula divides by zero on a tensor of zeros; ONNX Runtime takes a scale of 1.
  const Value scale = masked(less(scalar_like(range, 0), range), range / 255.0, 1);
  const Value zero_point =
      convert(unary(UnaryFunction::Round, clamp(negative(low) / scale, 0, 255)), Type::UInt8);
  return {rounded_values(x, scale, zero_point, {Type::UInt8}), scale, zero_point};
}

void dynamic_quantize_linear(Call& call) {
  const Dynamic result = quantise_dynamically(call.input(0));
  call.set_output(0, result.bytes);
  call.set_output(1, result.scale);
  call.set_output(2, result.zero_point);
}

Value as_int32(Value x) {
  return convert(x, Type::Int32);
}

Value centred(Value x, Value zero_point) {
  return zero_point ? as_int32(x) - as_int32(zero_point) : as_int32(x);
}

/// Bytes less their zero point, as floats. Their products with whole constant weights, converted to
/// Int32, become a step that gives the exact sums.
Value whole_values(Value x, Value zero_point = {}) {
  return real_values(x, x.builder().scalar(Type::Float32, 1), zero_point);
}

Value integer_product(const Call& call, Value a, Value b, Value a_zero, Value b_zero) {
  a_zero = spread(call, a_zero, a, -2);
  b = centred(b, spread(call, b_zero, b, -1));
  if (!b.is_constant() || b.rank() != 2 || !is_byte(a.type()) || a.count() == 0 || b.count() == 0) {
    return matmul(centred(a, a_zero), b);
  }
  const Value weights = reshape(swap_last_axes(as_float(b)), {b.size(1), 1, 1, b.size(0)});
  const Value no_bias = filled(call.builder(), Type::Float32, {b.size(1)}, 0);
  const Value sums = as_int32(call.builder().add(op::Conv{}, {whole_values(a), weights, no_bias}));
  return a_zero ? sums - as_int32(a_zero) * reshape(sum(b, {0}), {b.size(1)}) : sums;
}

Value matmul_integer(Call& call) {
  return integer_product(call, integers_at(call, 0), integers_at(call, 1), call.optional_input(2),
                         call.optional_input(3));
}

Value scaled_product(const Call& call, Value sums, Value a_scale, Value b_scale, Value bias) {
  const Value y =
      as_float(sums) * (spread(call, a_scale, sums, -2) * spread(call, b_scale, sums, -1));
  return bias ? y + fitted(bias, y, "the bias") : y;
}

Value matmul_integer_to_float(Call& call) {
  const Value sums = integer_product(call, integers_at(call, 0), integers_at(call, 1),
                                     call.optional_input(4), call.optional_input(5));
  return scaled_product(call, sums, call.input(2), call.input(3), call.optional_input(6));
}

Value dynamic_quantize_matmul(Call& call) {
  const Dynamic a = quantise_dynamically(call.input(0));
  const Value sums =
      integer_product(call, a.bytes, integers_at(call, 1), a.zero_point, call.optional_input(3));
  return scaled_product(call, sums, a.scale, call.input(2), call.optional_input(4));
}

/// Bytes that no longer fit Int8 once centred would take two products each. That costs a deep
/// filter more than a pass over its sums does.
bool gains_from_recentring(Value bytes, Value weights) {
  constexpr std::int64_t least_depth = 32;
  constexpr std::int64_t fewest_filters = 16;
  if (!is_byte(bytes.type()) || weights.size(0) < fewest_filters ||
      element_count(sizes(weights.shape(), 1)) < least_depth) {
    return false;
  }
  const std::vector<std::int64_t> values = weights.integers();
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  return *least < INT8_MIN || *most > INT8_MAX;
}

Value conv_integer(Call& call) {
  const Value x = integers_at(call, 0);
  const Value zero_point = spread(call, call.optional_input(2), x, 1);
  const Value weights =
      centred(integers_at(call, 1), spread(call, call.optional_input(3), call.input(1), 0));
  if (!weights.is_constant() || (zero_point && zero_point.count() != 1)) {
    return convolve(call, centred(x, zero_point), weights, {});
  }
  // No depthwise step gives Int32, but a float holds the sum of so many products of bytes exactly.
  constexpr std::int64_t most_exact_terms = 256;
  if (is_byte(x.type()) && weights.rank() > 2 && weights.size(1) == 1 &&
      call.integer("group", 1) > 1 &&
      element_count(sizes(weights.shape(), 1)) <= most_exact_terms) {
    const Value image = zero_point ? as_float(x) - as_float(zero_point) : as_float(x);
    return as_int32(convolve(call, image, as_float(weights), {}));
  }
  if (!zero_point || zero_point.is_constant()) {
    return as_int32(convolve(call, whole_values(x, zero_point), as_float(weights), {}));
  }
  // Once the image is padded with it, the zero point adds the same to every pixel of a filter.
  const std::int64_t groups = checked_groups(call, x, weights);
  Windows windows = padded_windows(call, sizes(weights.shape(), 2), sizes(x.shape(), 2));
  Shape before{0, 0};
  Shape after{0, 0};
  for (WindowAxis& window : windows) {
    before.push_back(std::exchange(window.before, 0));
    after.push_back(std::exchange(window.after, 0));
  }
  const Value padded = whole_values(pad(x, before, after, zero_point));
  const Value totals = reshape(sum(weights, axis_range(1, x.rank())), {weights.size(0)});
  const auto sums_of = [&](Value filters) {
    return as_int32(convolve(call, padded, as_float(filters), {}, windows, groups));
  };
  const Value correction = as_int32(zero_point) * along(totals, 1, x.rank());
  if (groups != 1 || !gains_from_recentring(call.input(1), weights)) {
    return sums_of(weights) - correction;
  }
  // What the weights' zero point lacks of the middle byte multiplies the sum of each window.
  const Value middle = scalar_like(weights, call.input(1).type() == Type::UInt8 ? 128 : 0);
  const Value lack = centred(middle, spread(call, call.optional_input(3), correction, 1));
  const Value ones =
      filled(call.builder(), Type::Float32, joined({1}, sizes(weights.shape(), 1)), 1);
  return sums_of(as_int32(call.input(1)) - middle) + sums_of(ones) * lack - correction;
}

/// ONNX Runtime's own operators may take and give images with their channels last.
template <class Function>
Value on_image(const Call& call, Function function) {
  call.input_of_rank(0, 3, any_rank);
  const bool is_last = call.flag("channels_last");
  const Value x = real_input(call, 0, is_last ? -1 : 1);
  return is_last ? channels_last(function(channels_first(x))) : function(x);
}

/// A bias is in units of the product of two scales.
Value real_bias(const Call& call, std::size_t index) {
  const auto flat = [](Value scale) { return reshape(scale, {scale.count()}); };
  return call.has_input(index)
             ? as_float(integers_at(call, index)) * (flat(call.input(1)) * flat(call.input(4)))
             : Value();
}

Value qlinear_conv(Call& call) {
  const Value y = on_image(
      call, [&](Value x) { return convolve(call, x, real_input(call, 3, 0), real_bias(call, 8)); });
  return like_first_input(call, y, 6);
}

Value qlinear_matmul(Call& call) {
  const Value y = matmul(real_input(call, 0, -2), real_input(call, 3, -1));
  return rounded_output(call, y, 6, call.input(0).type(), -2);
}

Value qgemm(Call& call) {
  const Value bias = real_bias(call, 6);
  const Value y = gemm(call, real_input(call, 0), real_input(call, 3, call.flag("transB") ? 0 : 1),
                       bias ? bias * call.number("alpha", 1.0F) : bias);
  return call.has_input(7) ? like_first_input(call, y, 7) : y;
}

template <BinaryFunction Function>
Value qlinear_binary(Call& call) {
  return like_first_input(call, binary(Function, real_input(call, 0), real_input(call, 3)), 6);
}

Value qlinear_sigmoid(Call& call) {
  return like_first_input(call, sigmoid(real_input(call, 0)), 3);
}

Value qlinear_leaky_relu(Call& call) {
  const float alpha = call.number("alpha", 0.01F);
  return like_first_input(call, unary(UnaryFunction::LeakyRelu, real_input(call, 0), alpha), 3);
}

Value qlinear_softmax(Call& call) {
  const Value x = real_input(call, 0);
  const int axis = call.axis(x.rank(), -1);
  const Value rows = call.integer("opset") < 13 ? merge_axes(x, axis, x.rank()) : x;
  return like_first_input(call, reshape(softmax(rows, axis), x.shape()), 3);
}

Value qlinear_average_pool(Call& call) {
  return like_first_input(call, on_image(call, [&](Value x) { return average_pool(call, x); }), 3);
}

Value qlinear_global_average_pool(Call& call) {
  const auto global_mean = [](Value x) {
    return channels_first(mean(channels_last(x), axis_range(1, x.rank() - 1)));
  };
  return like_first_input(call, on_image(call, global_mean), 3);
}

Value qlinear_concat(Call& call) {
  Values parts{real_input(call, 2)};
  for (std::size_t index = 5; index < call.input_count(); index += 3) {
    parts.push_back(real_input(call, index));
  }
  const Value y = concat(parts, call.axis(parts.front().rank()));
  return rounded_output(call, y, 0, call.input(2).type());
}

Value qlinear_where(Call& call) {
  const Value y = select(call.input(0), real_input(call, 1), real_input(call, 4));
  return rounded_output(call, y, 7, call.input(1).type());
}

}  // namespace

Family quantised_operators() {
  return {"Quantised",
          {
              {"ConvInteger",
               {10},
               4,
               "auto_pad dilations group kernel_shape pads strides",
               conv_integer},
              {"DequantizeLinear",
               {10},
               3,
               "axis block_size output_dtype",
               dequantize_linear,
               "From integers of 2 bits or more"},
              {"DynamicQuantizeLinear", {11}, 1, "", dynamic_quantize_linear},
              {"MatMulInteger", {10}, 4, "", matmul_integer},
              {"QLinearConv",
               {10},
               9,
               "auto_pad dilations group kernel_shape pads strides",
               qlinear_conv},
              {"QLinearMatMul", {10}, 8, "", qlinear_matmul},
              {"QuantizeLinear",
               {10},
               3,
               "axis block_size output_dtype precision saturate",
               quantize_linear,
               "To integers of 2, 4, 8 or 16 bits; divides in float32"},
              {"com.microsoft:DequantizeLinear", {1}, 3, "axis", dequantize_linear},
              {"com.microsoft:DynamicQuantizeMatMul", {1}, 5, "", dynamic_quantize_matmul},
              {"com.microsoft:MatMulIntegerToFloat", {1}, 7, "", matmul_integer_to_float},
              {"com.microsoft:QGemm", {1}, 9, "alpha transA transB", qgemm},
              {"com.microsoft:QLinearAdd", {1}, 8, "", qlinear_binary<BinaryFunction::Add>},
              {"com.microsoft:QLinearAveragePool",
               {1},
               5,
               "auto_pad ceil_mode channels_last count_include_pad kernel_shape pads strides",
               qlinear_average_pool},
              {"com.microsoft:QLinearConcat", {1}, many, "axis", qlinear_concat},
              {"com.microsoft:QLinearConv",
               {1},
               9,
               "auto_pad channels_last dilations group kernel_shape pads strides",
               qlinear_conv},
              {"com.microsoft:QLinearGlobalAveragePool",
               {1},
               5,
               "channels_last",
               qlinear_global_average_pool},
              {"com.microsoft:QLinearLeakyRelu", {1}, 5, "alpha", qlinear_leaky_relu},
              {"com.microsoft:QLinearMul", {1}, 8, "", qlinear_binary<BinaryFunction::Multiply>},
              {"com.microsoft:QLinearSigmoid", {1}, 5, "", qlinear_sigmoid},
              {"com.microsoft:QLinearSoftmax", {1}, 5, "axis opset", qlinear_softmax},
              {"com.microsoft:QLinearWhere", {1}, 9, "", qlinear_where},
              {"com.microsoft:QuantizeLinear", {1}, 3, "axis", quantize_linear},
          }};
}

}  // namespace ingot::compiler::importer
