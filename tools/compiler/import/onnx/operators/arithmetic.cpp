#include <algorithm>
#include <cmath>

#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

using Binary = BinaryFunction;
using Unary = UnaryFunction;

template <Unary Function>
Value apply_unary(Call& call) {
  return unary(Function, call.input(0));
}

/// Whole numbers are their own floor, ceiling and rounding.
template <Unary Function>
Value apply_rounding(Call& call) {
  const Value x = call.input(0);
  if (!detail::is_float(x.type())) {
    call.repair("left its integer input as it is");
    return x;
  }
  return unary(Function, x);
}

/// For functions of floats that exporters also apply to sizes.
template <Unary Function>
Value apply_to_float(Call& call) {
  const Value x = call.input(0);
  if (!detail::is_float(x.type())) {
    call.repair(fmt::format("converted its {} input to float32", name_of(x.type())));
  }
  return unary(Function, as_float(x));
}

/// Before opset 7, `axis` says where the second operand's axes start among the first's.
Values operands(const Call& call) {
  Values pair = with_common_type(call, {call.input(0), call.input(1)});
  if (call.has("axis") && call.flag("broadcast") && pair[1].count() != 1) {
    if (call.opset() >= 7) {
      call.repair("broadcast along its attribute axis, which ONNX dropped in opset 7");
    }
    const int trailing = pair[0].rank() - call.axis(pair[0].rank()) - pair[1].rank();
    if (trailing < 0) {
      refuse("its second input does not fit the first from axis {} on", call.integer("axis"));
    }
    pair[1] = reshape(pair[1], joined(pair[1].shape(), Shape(trailing, 1)));
  }
  return pair;
}

template <Binary Function>
Value apply_binary(Call& call) {
  const Values pair = operands(call);
  return binary(Function, pair[0], pair[1]);
}

template <Binary Function>
Value apply_swapped(Call& call) {
  const Values pair = operands(call);
  return binary(Function, pair[1], pair[0]);
}

template <Binary Function>
Value apply_to_all(Call& call) {
  const Values inputs = with_common_type(call, call.inputs());
  Value result = inputs.front();
  for (std::size_t index = 1; index < inputs.size(); ++index) {
    result = binary(Function, result, inputs[index]);
  }
  return result;
}

Value mean_of_all(Call& call) {
  return apply_to_all<Binary::Add>(call) / static_cast<double>(call.input_count());
}

bool holds_whole_numbers(Value x) {
  if (!detail::is_float(x.type()) || !x.is_constant()) {
    return !detail::is_float(x.type());
  }
  const std::vector<double> values = x.doubles();
  return std::all_of(values.begin(), values.end(), [](double value) {
    return std::abs(value) < 0x1p63 && std::trunc(value) == value;
  });
}

/// The result has the base's type, whatever the exponent's.
Value pow(Call& call) {
  const Value base = call.input(0);
  const Value exponent = call.input(1);
  const bool is_real = detail::is_float(base.type());
  // Above 2^24 a Float32 cannot tell an odd exponent from an even one.
  if (is_real && exponent.is_constant() && exponent.count() == 1 &&
      !(std::abs(exponent.doubles().front()) > 0x1p24)) {
    return with_rank(power(base, exponent.doubles().front()),
                     std::max(base.rank(), exponent.rank()));
  }
  if (base.type() == exponent.type()) {
    return apply_binary<Binary::Power>(call);
  }
  const Type type = !is_real && holds_whole_numbers(exponent) ? Type::Int64 : Type::Float64;
  return convert(binary(Binary::Power, convert(base, type), convert(exponent, type)), base.type());
}

Value mod(Call& call) {
  return call.flag("fmod") ? apply_binary<Binary::Remainder>(call)
                           : apply_binary<Binary::Modulo>(call);
}

Value bit_shift(Call& call) {
  call.text("direction");
  return call.choice("direction", {"LEFT", "RIGHT"}) == "LEFT"
             ? apply_binary<Binary::ShiftLeft>(call)
             : apply_binary<Binary::ShiftRight>(call);
}

Value is_nan(Call& call) {
  return negation(equal(call.input(0), call.input(0)));
}

Value is_infinite(Call& call) {
  const Value x = call.input(0);
  Value found = filled(call.builder(), Type::Bool, x.shape(), 0);
  if (call.flag("detect_positive", true)) {
    found = equal(x, scalar_like(x, infinity));
  }
  return call.flag("detect_negative", true) ? either(found, equal(x, scalar_like(x, -infinity)))
                                            : found;
}

Value where(Call& call) {
  if (call.input(0).type() != Type::Bool) {
    call.repair(fmt::format("read its {} condition as bool", name_of(call.input(0).type())));
  }
  const Values choices = with_common_type(call, {call.input(1), call.input(2)});
  return select(convert(call.input(0), Type::Bool), choices[0], choices[1]);
}

/// Keeps the low bits. ONNX leaves open how a float rounds first; ONNX Runtime takes the nearest
/// integer, with ties away from zero.
Item cast_to_narrow(Value x, const ElementType& to) {
  x = detail::is_float(x.type()) ? x + unary(Unary::Sign, x) * 0.5 : x;
  const Value whole = convert(x, Type::Int32);
  const Value low = both(whole - to.lowest(), scalar_like(whole, to.levels() - 1)) + to.lowest();
  return {convert(low, to.type), nullptr, to.type, to.narrow_bits};
}

/// A cast to float16 rounds, though the result is then held as float32.
Item cast_to(const Item& source, const ElementType& to) {
  const Value x = source.tensor();
  const Type type = to.type;
  if (to.narrow_bits != 0) {
    return cast_to_narrow(x, to);
  }
  if (type == Type::Float64 || type == source.type) {
    return {convert(x, x.builder().working_type(type)), nullptr, type};
  }
  return Item::of(convert(x, type));
}

/// Opset 1 names the type; later ones number it.
ElementType cast_target(const Call& call) {
  if (call.opset() >= 6 || !call.node().attributes.front().integers.empty()) {
    return element_type(call.integer("to"));
  }
  const std::initializer_list<std::string_view> names{
      "UNDEFINED", "FLOAT",  "UINT8", "INT8",    "UINT16", "INT16",  "INT32",
      "INT64",     "STRING", "BOOL",  "FLOAT16", "DOUBLE", "UINT32", "UINT64"};
  return element_type(std::find(names.begin(), names.end(), call.choice("to", names)) -
                      names.begin());
}

void cast(Call& call) {
  if (!call.has("to")) {
    refuse("the required attribute 'to' is missing");
  }
  call.set_output(0, cast_to(call.item(0), cast_target(call)));
}

void cast_like(Call& call) {
  call.input(1);
  call.set_output(0, cast_to(call.item(0), call.item(1).element_type()));
}

void apply_bit_cast(Call& call) {
  const Type from = call.item(0).type;
  const Type to = supported_type(call.integer("to"));
  const Value x = call.input(0);
  if (size_of(from) != size_of(to) || to == Type::Bool || call.item(0).narrow_bits != 0) {
    refuse("it cannot read the bits of {} as {}", name_of(from), name_of(to));
  }
  if (from == to || (!detail::is_float(from) && !detail::is_float(to))) {
    call.set_output(0, cast_to(call.item(0), {to}));
    return;
  }
  if (from == Type::Float64 && x.type() != from) {
    refuse("it needs all the bits of a float64\n  try: leaving out --float32");
  }
  call.set_output(0, Item::of(bit_cast(convert(x, from), to)));
}

}  // namespace

Family arithmetic_operators() {
  constexpr std::string_view legacy = "axis broadcast";
  return {"Arithmetic, comparison and logic",
          {
              {"Abs", {1}, 1, "", apply_unary<Unary::Abs>},
              {"Acos", {7}, 1, "", apply_unary<Unary::Acos>},
              {"Acosh", {9}, 1, "", apply_unary<Unary::Acosh>},
              {"Add", {1}, 2, legacy, apply_binary<Binary::Add>},
              {"And", {1}, 2, legacy, apply_binary<Binary::And>},
              {"Asin", {7}, 1, "", apply_unary<Unary::Asin>},
              {"Asinh", {9}, 1, "", apply_unary<Unary::Asinh>},
              {"Atan", {7}, 1, "", apply_unary<Unary::Atan>},
              {"Atanh", {9}, 1, "", apply_unary<Unary::Atanh>},
              {"BitCast", {26}, 1, "to", apply_bit_cast},
              {"BitShift", {11}, 2, "direction", bit_shift},
              {"BitwiseAnd", {18}, 2, "", apply_binary<Binary::And>},
              {"BitwiseNot", {18}, 1, "", apply_unary<Unary::Not>},
              {"BitwiseOr", {18}, 2, "", apply_binary<Binary::Or>},
              {"BitwiseXor", {18}, 2, "", apply_binary<Binary::Xor>},
              {"Cast", {1}, 1, "round_mode saturate to", cast},
              {"CastLike", {15}, 2, "round_mode saturate", cast_like},
              {"Ceil", {1}, 1, "", apply_rounding<Unary::Ceil>},
              {"Cos", {7}, 1, "", apply_to_float<Unary::Cos>},
              {"Cosh", {9}, 1, "", apply_unary<Unary::Cosh>},
              {"Div", {1}, 2, legacy, apply_binary<Binary::Divide>},
              {"Equal", {1}, 2, legacy, apply_binary<Binary::Equal>},
              {"Erf", {9}, 1, "", apply_unary<Unary::Erf>},
              {"Exp", {1}, 1, "", apply_to_float<Unary::Exp>},
              {"Floor", {1}, 1, "", apply_rounding<Unary::Floor>},
              {"Greater", {1}, 2, legacy, apply_swapped<Binary::Less>},
              {"GreaterOrEqual", {12}, 2, "", apply_swapped<Binary::LessOrEqual>},
              {"IsInf", {10}, 1, "detect_negative detect_positive", is_infinite},
              {"IsNaN", {9}, 1, "", is_nan},
              {"Less", {1}, 2, legacy, apply_binary<Binary::Less>},
              {"LessOrEqual", {12}, 2, "", apply_binary<Binary::LessOrEqual>},
              {"Log", {1}, 1, "", apply_to_float<Unary::Log>},
              {"Max", {1}, many, "", apply_to_all<Binary::Maximum>},
              {"Mean", {1}, many, "", mean_of_all},
              {"Min", {1}, many, "", apply_to_all<Binary::Minimum>},
              {"Mod", {10}, 2, "fmod", mod},
              {"Mul", {1}, 2, legacy, apply_binary<Binary::Multiply>},
              {"Neg", {1}, 1, "", apply_unary<Unary::Negate>},
              {"Not", {1}, 1, "", apply_unary<Unary::Not>},
              {"Or", {1}, 2, legacy, apply_binary<Binary::Or>},
              {"Pow", {1}, 2, legacy, pow},
              {"Reciprocal", {1}, 1, "", apply_to_float<Unary::Reciprocal>},
              {"Round", {11}, 1, "", apply_rounding<Unary::Round>},
              {"Sign", {9}, 1, "", apply_unary<Unary::Sign>},
              {"Sin", {7}, 1, "", apply_to_float<Unary::Sin>},
              {"Sinh", {9}, 1, "", apply_unary<Unary::Sinh>},
              {"Sqrt", {1}, 1, "", apply_to_float<Unary::Sqrt>},
              {"Sub", {1}, 2, legacy, apply_binary<Binary::Subtract>},
              {"Sum", {1}, many, "", apply_to_all<Binary::Add>},
              {"Tan", {7}, 1, "", apply_unary<Unary::Tan>},
              {"Where", {9}, 3, "", where},
              {"Xor", {1}, 2, legacy, apply_binary<Binary::Xor>},
          }};
}

}  // namespace ingot::compiler::importer
