#include "compiler/import/onnx/operators/activation.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

using Parameters = NamedActivation::Parameters;
using Unary = UnaryFunction;

Value relu(Value x) {
  return x.type() == Type::Float32 ? clamp(x, 0, infinity) : maximum(x, scalar_like(x, 0));
}

Value elu(Value x, float alpha) {
  return relu(x) + (exponential(clamp(x, -infinity, 0)) - 1) * alpha;
}

/// Where the bounds cross, ONNX gives the upper one.
Value clip_to(Value x, float low, float high) {
  return clamp(x, std::min(low, high), high);
}

constexpr NamedActivation activations[] = {
    {"Affine", 2, {1, 0}, [](Value x, Parameters p) { return x * p[0] + p[1]; }},
    {"Celu", 1, {1}, [](Value x, Parameters p) { return elu(x / p[0], 1) * p[0]; }},
    {"Clip",
     2,
     {-infinity, infinity},
     [](Value x, Parameters p) { return clip_to(x, p[0], p[1]); }},
    {"Elu", 1, {1}, [](Value x, Parameters p) { return elu(x, p[0]); }},
    {"HardSigmoid",
     2,
     {0.2F, 0.5F},
     [](Value x, Parameters p) { return unary(Unary::HardSigmoid, x, p[0], p[1]); }},
    {"HardSwish", 0, {}, [](Value x, Parameters) { return unary(Unary::HardSwish, x); }},
    {"LeakyRelu",
     1,
     {0.01F},
     [](Value x, Parameters p) { return unary(Unary::LeakyRelu, x, p[0]); }},
    {"Mish",
     0,
     {},
     [](Value x, Parameters) { return x * hyperbolic_tangent(unary(Unary::Softplus, x)); }},
    {"ParametricSoftplus",
     2,
     {1, 1},
     [](Value x, Parameters p) { return unary(Unary::Softplus, x * p[1]) * p[0]; }},
    {"Relu", 0, {}, [](Value x, Parameters) { return relu(x); }},
    {"ScaledTanh",
     2,
     {1, 1},
     [](Value x, Parameters p) { return hyperbolic_tangent(x * p[1]) * p[0]; }},
    {"Selu",
     2,
     {1.67326319F, 1.05070102F},
     [](Value x, Parameters p) { return elu(x, p[0]) * p[1]; }},
    {"Sigmoid", 0, {}, [](Value x, Parameters) { return sigmoid(x); }},
    {"Softplus", 0, {}, [](Value x, Parameters) { return unary(Unary::Softplus, x); }},
    {"Softsign", 0, {}, [](Value x, Parameters) { return x / (absolute(x) + 1); }},
    {"Swish", 1, {1}, [](Value x, Parameters p) { return swish(x, p[0]); }},
    {"Tanh", 0, {}, [](Value x, Parameters) { return hyperbolic_tangent(x); }},
    {"ThresholdedRelu",
     1,
     {1},
     [](Value x, Parameters p) { return masked(less(scalar_like(x, p[0]), x), x, 0); }},
};

/// The operator is the activation of its own name.
Value activate(Call& call) {
  const NamedActivation& activation = find_activation(call.node().type);
  const float alpha = call.number("alpha", activation.defaults[0]);
  const float beta = call.number(call.has("gamma") ? "gamma" : "beta", activation.defaults[1]);
  return activation.apply(call.input(0), {alpha, beta});
}

Value clip_bound(const Call& call, std::string_view name, std::size_t index) {
  const Value x = call.input(0);
  if (call.uses_attribute(name, index, 11)) {
    return scalar_like(x, call.number(name));
  }
  const Value bound = call.optional_input(index);
  if (!bound || bound.count() == 0) {
    return {};
  }
  if (bound.type() != x.type()) {
    call.repair(
        fmt::format("converted its {} bounds to {}", name_of(bound.type()), name_of(x.type())));
  }
  return convert(bound.count() == 1 ? reshape(bound, {}) : fitted(bound, x, name), x.type());
}

Value clip(Call& call) {
  Value x = call.input(0);
  const Value low = clip_bound(call, "min", 1);
  const Value high = clip_bound(call, "max", 2);
  const auto is_number = [](Value bound) {
    return !bound || (bound.is_constant() && bound.count() == 1);
  };
  if (x.type() == Type::Float32 && is_number(low) && is_number(high)) {
    return clip_to(x, low ? low.floats().front() : -infinity,
                   high ? high.floats().front() : infinity);
  }
  x = low ? maximum(x, low) : x;
  return high ? minimum(x, high) : x;
}

/// Before opset 7 a flat slope is per channel. MXNet kept writing it so afterwards.
Value prelu(Call& call) {
  const Value x = call.input(0);
  Value slope = call.input(1);
  if (slope.rank() == 1 && slope.count() > 1 && x.rank() > 2 && slope.count() == x.size(1) &&
      (call.opset() < 7 || slope.count() != x.size(-1))) {
    if (call.opset() >= 7) {
      call.repair("read its flat slope as one per channel, the only axis that it fits");
    }
    slope = along(slope, 1, x.rank());
  }
  if (slope.count() == 1 && slope.is_constant() && x.type() == Type::Float32) {
    return unary(Unary::LeakyRelu, x, slope.floats().front());
  }
  return binary(BinaryFunction::PRelu, x, fitted(slope, x, "the slope"));
}

Value gelu(Call& call) {
  const bool is_exact = call.choice("approximate", {"none", "tanh"}) == "none";
  return is_exact ? unary(Unary::Gelu, call.input(0)) : tanh_gelu(call.input(0));
}

Value shrink(Call& call) {
  const Value x = as_exact_float(call.input(0));
  const float bias = call.number("bias", 0.0F);
  const float threshold = call.number("lambd", 0.5F);
  const Value upper = masked(less(scalar_like(x, threshold), x), x - bias, 0);
  return convert(select(less(x, scalar_like(x, -threshold)), x + bias, upper),
                 call.input(0).type());
}

/// Before opset 13 these act on all the axes from `axis` on, as one.
template <class Function>
Value along_softmax_axis(const Call& call, Function function) {
  const Value x = call.input(0);
  if (call.opset() >= 13) {
    return function(x, call.axis(x.rank(), -1));
  }
  const int axis = call.axis(x.rank(), x.rank() == 1 ? 0 : 1);
  return reshape(function(merge_axes(x, axis, x.rank()), axis), x.shape());
}

template <bool Log>
Value apply_softmax(Call& call) {
  return along_softmax_axis(call, [](Value x, int axis) { return softmax(x, axis, Log); });
}

Value hardmax(Call& call) {
  return along_softmax_axis(call, [&](Value x, int axis) {
    const Value positions = along(iota(call, x.size(axis)), axis, x.rank());
    return as_float(equal(reduce(Reduction::ArgMax, x, {axis}), positions));
  });
}

void dropout(Call& call) {
  const Value x = call.input(0);
  if (call.has_input(2) && call.known_integer(2) != 0 &&
      !(call.has_input(1) && call.known_number(1) == 0)) {
    refuse(
        "it is in training mode, which drops values at random\n  try: exporting after "
        "model.eval()");
  }
  call.set_output(0, x);
  if (call.wants(1)) {
    call.set_output(
        1, filled(call.builder(), call.opset() < 10 ? x.type() : Type::Bool, x.shape(), 1));
  }
}

}  // namespace

const NamedActivation& find_activation(std::string_view name) {
  for (const NamedActivation& activation : activations) {
    if (same_but_for_case(activation.name, name)) {
      return activation;
    }
  }
  refuse("the activation {} is unknown", quote(name));
}

Value tanh_gelu(Value x) {
  // (1 + tanh(u)) / 2 is sigmoid(2u).
  constexpr double twice_root_of_2_over_pi = 1.5957691216057308;
  return x *
         sigmoid(x * (square(x) * (0.044715 * twice_root_of_2_over_pi) + twice_root_of_2_over_pi));
}

Value swish(Value x, float alpha) {
  return alpha == 1 ? unary(Unary::Swish, x) : x * sigmoid(x * alpha);
}

Family activation_operators() {
  return {"Activations",
          {
              {"Affine", {1, 9}, 1, "alpha beta", activate},
              {"Celu", {12}, 1, "alpha", activate},
              {"Clip", {1}, 3, "max min", clip},
              {"Dropout", {1}, 3, "is_test ratio seed", dropout, "Not in training mode"},
              {"Elu", {1}, 1, "alpha", activate},
              {"Gelu", {20}, 1, "approximate", gelu},
              {"HardSigmoid", {1}, 1, "alpha beta", activate},
              {"HardSwish", {14}, 1, "", activate},
              {"Hardmax", {1}, 1, "axis", hardmax},
              {"LeakyRelu", {1}, 1, "alpha", activate},
              {"LogSoftmax", {1}, 1, "axis", apply_softmax<true>},
              {"Mish", {18}, 1, "", activate},
              {"ParametricSoftplus", {1, 9}, 1, "alpha beta", activate},
              {"PRelu", {1}, 2, "", prelu},
              {"Relu", {1}, 1, "", activate},
              {"ScaledTanh", {1, 9}, 1, "alpha beta", activate},
              {"Selu", {1}, 1, "alpha gamma", activate},
              {"Shrink", {9}, 1, "bias lambd", shrink},
              {"Sigmoid", {1}, 1, "", activate},
              {"Softmax", {1}, 1, "axis", apply_softmax<false>},
              {"Softplus", {1}, 1, "", activate},
              {"Softsign", {1}, 1, "", activate},
              {"Swish", {24}, 1, "alpha", activate},
              {"Tanh", {1}, 1, "", activate},
              {"ThresholdedRelu", {1}, 1, "alpha", activate},
          }};
}

}  // namespace ingot::compiler::importer
