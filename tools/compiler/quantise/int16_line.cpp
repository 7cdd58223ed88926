#include <algorithm>
#include <cmath>

#include "compiler/graph/fixed_point.hpp"
#include "compiler/quantise/int16_nodes.hpp"

namespace ingot::compiler {
namespace {

/// x times `scale` plus `shift`, clamped.
struct ClampedLine {
  double scale = 1;
  double shift = 0;
  double low = -INFINITY;
  double high = INFINITY;

  double operator()(double x) const { return std::clamp(x * scale + shift, low, high); }

  /// This function of the other's result. Neither scale is 0.
  ClampedLine after(const ClampedLine& inner) const {
    const auto [least, most] = std::minmax({(*this)(inner.low), (*this)(inner.high)});
    return {scale * inner.scale, scale * inner.shift + shift, least, most};
  }

  bool is_sound() const { return std::isnormal(scale) && std::isfinite(shift) && low <= high; }
};

std::optional<ClampedLine> line_of(const op::Unary& unary) {
  switch (unary.function) {
    case UnaryFunction::Negate:
      return ClampedLine{-1};
    case UnaryFunction::Clamp:
      return ClampedLine{1, 0, unary.alpha, unary.beta};
    case UnaryFunction::HardSigmoid:
      return ClampedLine{unary.alpha, unary.beta, 0, 1};
    default:
      return std::nullopt;
  }
}

std::optional<ClampedLine> line_of(BinaryFunction function, double number, bool is_number_first) {
  switch (function) {
    case BinaryFunction::Add:
      return ClampedLine{1, number};
    case BinaryFunction::Subtract:
      return is_number_first ? ClampedLine{-1, number} : ClampedLine{1, -number};
    case BinaryFunction::Multiply:
      return ClampedLine{number};
    case BinaryFunction::Divide:
      return is_number_first || number == 0 ? std::nullopt : std::optional(ClampedLine{1 / number});
    default:
      return std::nullopt;
  }
}

/// The node as a function of its input `x`.
std::optional<ClampedLine> line_of(const Producer& node, Value& x) {
  if (!is_function_of_one(node)) {
    return std::nullopt;
  }
  if (const auto* unary = node.as<op::Unary>()) {
    x = node.input();
    return line_of(*unary);
  }
  const std::optional<float> first = uniform_value(node.input(0));
  const std::optional<float> number = first ? first : uniform_value(node.input(1));
  x = node.input(first ? 1 : 0);
  return number ? line_of(node.as<op::Binary>()->function, *number, first.has_value())
                : std::nullopt;
}

}  // namespace

Value rescaled(const Quantised& x, double scale, double shift, const Rounding& rounding) {
  const Quantisation& to = rounding.to;
  if (x.meaning == to && scale == 1 && shift == 0 && rounding.min == to.lowest() &&
      rounding.max == to.highest()) {
    return x.bytes;
  }
  // In steps of the input. The weight leaves the shift as many bits of fraction as there is room
  // for.
  const double step = scale * x.meaning.scale;
  const double offset = shift / step;
  const double reach = static_cast<double>(reach_of(x.meaning)) + std::abs(offset) + 1;
  if (!(reach <= 0x1p30)) {
    return {};
  }
  const double weight = std::copysign(std::floor(0x1p30 / reach), step);
  const op::Int16Rescale rescale{
      static_cast<std::int32_t>(weight),
      static_cast<std::int32_t>(std::rint((offset - x.meaning.zero_point) * weight)),
      rounding.of_units({step / weight})};
  return largest_sum(rescale.output) == INT32_MAX ? x.bytes.builder().add(rescale, {x.bytes})
                                                  : Value();
}

Value int16_line(Rewriter& rewriter, Value x, Quantisation to) {
  const Producer last = rewriter.producer(x);
  ClampedLine line;
  Producer source = last;
  for (; source.as<op::Dequantise>() == nullptr; source = rewriter.producer(x)) {
    const std::optional<ClampedLine> inner = line_of(source, x);
    if (!inner || !inner->is_sound() || !line.after(*inner).is_sound()) {
      return {};
    }
    line = line.after(*inner);
  }
  Rounding rounding{to};
  rounding.clamp_first(static_cast<float>(line.low), static_cast<float>(line.high));
  if (last.as<op::Dequantise>() == nullptr) {
    rewriter.builder().set_name(last.node().name);
  }
  return rescaled({source.input(), source.as<op::Dequantise>()->from}, line.scale, line.shift,
                  rounding);
}

}  // namespace ingot::compiler
