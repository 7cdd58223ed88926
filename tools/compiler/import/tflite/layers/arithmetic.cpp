#include <algorithm>
#include <cmath>
#include <map>

#include "compiler/import/onnx/operators/control_flow.hpp"
#include "compiler/import/tflite/registry.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

/// The operators that are one of ONNX's, of the reals that their inputs stand for.
const std::map<std::string_view, std::string_view> onnx_twins{
    {"ABS", "Abs"},
    {"ADD", "Add"},
    {"ADD_N", "Sum"},
    {"BITWISE_XOR", "BitwiseXor"},
    {"CEIL", "Ceil"},
    {"COS", "Cos"},
    {"DIV", "Div"},
    {"ELU", "Elu"},
    {"EQUAL", "Equal"},
    {"EXP", "Exp"},
    {"FLOOR", "Floor"},
    {"GREATER", "Greater"},
    {"GREATER_EQUAL", "GreaterOrEqual"},
    {"HARD_SWISH", "HardSwish"},
    {"LESS", "Less"},
    {"LESS_EQUAL", "LessOrEqual"},
    {"LOG", "Log"},
    {"LOGICAL_AND", "And"},
    {"LOGICAL_NOT", "Not"},
    {"LOGICAL_OR", "Or"},
    {"LOGISTIC", "Sigmoid"},
    {"LOG_SOFTMAX", "LogSoftmax"},
    {"MUL", "Mul"},
    {"NEG", "Neg"},
    {"POW", "Pow"},
    {"ROUND", "Round"},
    {"SIGN", "Sign"},
    {"SIN", "Sin"},
    {"SQRT", "Sqrt"},
    {"SUB", "Sub"},
};

Results twin(const Layer& layer) {
  Operands inputs{layer.real(0)};
  for (std::size_t index = 1; index < layer.input_count(); ++index) {
    inputs.emplace_back(layer.real(index));
  }
  return layer.onnx(onnx_twins.at(layer.call().node().type), inputs);
}

template <class Options>
Results twin_then_activation(const Layer& layer) {
  return activated(layer, twin(layer).items[0], layer.options<Options>().activation());
}

template <schema::Activation Kind>
Results activation(const Layer& layer) {
  return activated(layer, layer.real(0), Kind);
}

template <bool Largest>
Results extreme_of_two(const Layer& layer) {
  return layer.onnx(Largest ? "Max" : "Min",
                    {layer.real_like_output(0), layer.real_like_output(1)});
}

/// A loop's counter ends it, whatever the data says.
Results logical_and(const Layer& layer) {
  const auto is_false = [&](std::size_t index) {
    const Item x = layer.stored(index);
    return x.value && x.value.rank() == 0 && !x.is_counted() && is_known_as(x.value, false);
  };
  if (is_false(0) || is_false(1)) {
    const Value shaped = layer.input(is_false(0) ? 1 : 0);
    return filled(layer.builder(), Type::Bool, shaped.shape(), 0);
  }
  return twin(layer);
}

Results relu_0_to_1(const Layer& layer) {
  return clamp(layer.input(0), 0, 1);
}

Results leaky_relu(const Layer& layer) {
  return unary(UnaryFunction::LeakyRelu, layer.input(0),
               layer.options<schema::LeakyReluOptions>().alpha());
}

Results prelu(const Layer& layer) {
  return binary(BinaryFunction::PRelu, layer.input(0), layer.input(1));
}

Results gelu(const Layer& layer) {
  const bool is_rough = layer.options<schema::GeluOptions>().approximate();
  return layer.onnx("Gelu", {layer.real(0)},
                    {{"approximate", "", {}, {}, {is_rough ? "tanh" : "none"}}});
}

Results scaled_softmax(const Layer& layer) {
  const float beta = layer.options<schema::SoftmaxOptions>().beta();
  if (const Encoding from = layer.encoding(0);
      beta != 1 && beta > 0 && from.scales.size() == 1 && layer.stored(0).type == Type::Int8) {
    const Quantisation scaled{from.scales[0] * beta,
                              static_cast<std::int32_t>(from.zero_points[0])};
    return softmax(dequantise(layer.stored(0).tensor(), scaled), -1);
  }
  const Item x = layer.real(0);
  return layer.onnx("Softmax",
                    {beta == 1 ? x : layer.onnx("Mul", {x, scalar_like(x.value, beta)})});
}

Results not_equal(const Layer& layer) {
  return layer.onnx("Not", {layer.onnx("Equal", {layer.real(0), layer.real(1)})});
}

Results squared(const Layer& layer) {
  const Item x = layer.real(0);
  return layer.onnx("Mul", {x, x});
}

Results squared_difference(const Layer& layer) {
  const Item difference = layer.onnx("Sub", {layer.real(0), layer.real(1)});
  return layer.onnx("Mul", {difference, difference});
}

Results reciprocal_root(const Layer& layer) {
  return power(layer.input(0), -0.5);
}

Results floor_mod(const Layer& layer) {
  return binary(BinaryFunction::Modulo, layer.input(0), layer.input(1));
}

Results floor_div(const Layer& layer) {
  const Value a = layer.input(0);
  const Value b = layer.input(1);
  return detail::is_float(a.type()) ? unary(UnaryFunction::Floor, a / b)
                                    : (a - binary(BinaryFunction::Modulo, a, b)) / b;
}

Results arc_tangent_2(const Layer& layer) {
  constexpr double half_turn = 3.141592653589793;
  const Value y = layer.input(0);
  const Value x = layer.input(1);
  const Value zero = scalar_like(x, 0);
  const Value angle = unary(UnaryFunction::Atan, masked(negation(equal(y, zero)), y / x, 0));
  const Value turn = select(less(y, zero), scalar_like(x, -half_turn), scalar_like(x, half_turn));
  return select(less(x, zero), angle + turn, angle);
}

/// SELECT also takes one condition for each position of the first axis.
template <bool Broadcasts>
Results choose_elements(const Layer& layer) {
  Operand condition = layer.stored(0);
  const Item then = layer.like_output(1);
  if (!Broadcasts && condition.tensor().rank() == 1 && then.tensor().rank() > 1) {
    condition = along(condition.value, 0, then.value.rank());
  }
  return layer.onnx("Where", {condition, then, layer.like_output(2)});
}

/// Its output's type and encoding say what is to be done.
Results real_values(const Layer& layer) {
  return layer.real(0);
}

Results cast(const Layer& layer) {
  const Item x = layer.stored(0);
  return layer.onnx("CastLike",
                    {x.sequence ? x.member(0) : x, layer.zero_of(layer.declared_output())});
}

/// Moves the range so that zero is one of its levels.
Results fake_quant(const Layer& layer) {
  const auto& options = layer.options<schema::FakeQuantOptions>();
  if (options.bits() < 2 || options.bits() > 16 || !(options.min() < options.max())) {
    refuse("it needs 2 to 16 bits, and a minimum below its maximum");
  }
  const auto steps = static_cast<float>((1 << options.bits()) - (options.narrow_range() ? 2 : 1));
  const float scale = (options.max() - options.min()) / steps;
  const float low = -std::clamp(std::round(-options.min() / scale), 0.0F, steps) * scale;
  const Value above = clamp(layer.input(0), low, low + steps * scale) - low;
  return unary(UnaryFunction::Floor, above / scale + 0.5) * scale + low;
}

}  // namespace

Table arithmetic_layers() {
  using schema::Activation;
  return {"Element by element",
          {
              {"ABS", twin},
              {"ADD", twin_then_activation<schema::AddOptions>},
              {"ADD_N", twin},
              {"ATAN2", arc_tangent_2},
              {"BITWISE_XOR", twin},
              {"CAST", cast},
              {"CEIL", twin},
              {"COS", twin},
              {"DEQUANTIZE", real_values},
              {"DIV", twin_then_activation<schema::DivOptions>},
              {"ELU", twin},
              {"EQUAL", twin},
              {"EXP", twin},
              {"FAKE_QUANT", fake_quant},
              {"FLOOR", twin},
              {"FLOOR_DIV", floor_div},
              {"FLOOR_MOD", floor_mod},
              {"GELU", gelu},
              {"GREATER", twin},
              {"GREATER_EQUAL", twin},
              {"HARD_SWISH", twin},
              {"LEAKY_RELU", leaky_relu},
              {"LESS", twin},
              {"LESS_EQUAL", twin},
              {"LOG", twin},
              {"LOGICAL_AND", logical_and},
              {"LOGICAL_NOT", twin},
              {"LOGICAL_OR", twin},
              {"LOGISTIC", twin},
              {"LOG_SOFTMAX", twin},
              {"MAXIMUM", extreme_of_two<true>},
              {"MINIMUM", extreme_of_two<false>},
              {"MUL", twin_then_activation<schema::MulOptions>},
              {"NEG", twin},
              {"NOT_EQUAL", not_equal},
              {"POW", twin},
              {"PRELU", prelu},
              {"QUANTIZE", real_values},
              {"RELU", activation<Activation::RELU>},
              {"RELU6", activation<Activation::RELU6>},
              {"RELU_0_TO_1", relu_0_to_1},
              {"RELU_N1_TO_1", activation<Activation::RELU_N1_TO_1>},
              {"ROUND", twin},
              {"RSQRT", reciprocal_root},
              {"SELECT", choose_elements<false>},
              {"SELECT_V2", choose_elements<true>},
              {"SIGN", twin},
              {"SIN", twin},
              {"SOFTMAX", scaled_softmax},
              {"SQRT", twin},
              {"SQUARE", squared},
              {"SQUARED_DIFFERENCE", squared_difference},
              {"SUB", twin_then_activation<schema::SubOptions>},
              {"TANH", activation<Activation::TANH>},
          }};
}

}  // namespace ingot::compiler::importer::tflite
