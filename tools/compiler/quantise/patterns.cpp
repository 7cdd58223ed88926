#include "compiler/quantise/patterns.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/graph/expressions.hpp"
#include "ingot/detail/format/requantise.hpp"

namespace ingot::compiler {
namespace {

std::optional<Quantised> quantised_constant(Value x) {
  const std::vector<float> values = x.floats();
  const std::optional<int> steps = count_steps(values);
  if (!steps) {
    return std::nullopt;
  }
  const float scale = *steps == 0 ? 1 : largest_magnitude(values) / static_cast<float>(*steps);
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  const auto lowest = static_cast<std::int32_t>(std::lround(std::min(*low, 0.0F) / scale));
  if (!std::isnormal(scale) || std::lround(*high / scale) - lowest > 255) {
    return std::nullopt;
  }
  const Quantisation meaning{scale, INT8_MIN - lowest};
  return Quantised{quantise(x, meaning), meaning};
}

/// Adds the terms of a sum to the magnitude. Returns false at one that it cannot have.
bool include_terms(Rewriter& rewriter, Value sum, int depth, Magnitude& magnitude) {
  if (const std::optional<float> number = uniform_value(sum)) {
    magnitude.constant += *number;
    return *number >= 0;
  }
  const Producer node = rewriter.producer(sum);
  magnitude.inner.push_back(sum);
  if (node.is(BinaryFunction::Multiply) && node.input(0).id() == node.input(1).id()) {
    magnitude.sides.push_back(node.input());
    return true;
  }
  return depth > 0 && node.is(BinaryFunction::Add) &&
         include_terms(rewriter, node.input(0), depth - 1, magnitude) &&
         include_terms(rewriter, node.input(1), depth - 1, magnitude);
}

std::optional<GatedSwish> gated_by(Rewriter& rewriter, Value x, Value gate) {
  const Producer sigmoid = rewriter.producer(gate);
  if (!sigmoid.is(UnaryFunction::HardSigmoid) || gate.shape() != x.shape() ||
      x.type() != Type::Float32 || sigmoid.as<op::Unary>()->beta != 0.5F ||
      !(std::abs(6 * sigmoid.as<op::Unary>()->alpha - 1) <= 2e-6F)) {
    return std::nullopt;
  }
  const Producer product = rewriter.producer(sigmoid.input());
  for (std::size_t side = 0; side < 2 && product.is(BinaryFunction::Multiply); ++side) {
    const Value gains = product.input(1 - side);
    if (product.input(side).id() == x.id() && gains.is_constant()) {
      const std::vector<float> each = gains.floats();
      if (std::all_of(each.begin(), each.end(), [](float k) { return k >= 0 && k < INFINITY; })) {
        return GatedSwish{x, gains, {gate, sigmoid.input()}};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Quantised> quantised_form(Rewriter& rewriter, Value x) {
  const Producer source = rewriter.producer(x);
  if (const auto* reading = source.as<op::Dequantise>()) {
    return Quantised{source.input(), reading->from};
  }
  return x.is_constant() && x.type() == Type::Float32 ? quantised_constant(x) : std::nullopt;
}

Quantised coarser(const Quantised& x, int bits) {
  const Quantisation meaning{std::ldexp(x.meaning.scale, bits), 0, Type::Int16};
  const Requantisation division{{std::ldexp(1.0, -bits)}, 0, INT16_MIN, INT16_MAX, Type::Int16};
  return {x.bytes.builder().add(op::Int16Rescale{1, -x.meaning.zero_point, division}, {x.bytes}),
          meaning};
}

std::int64_t reach_of(Quantisation meaning) {
  return std::max(meaning.highest() - meaning.zero_point, meaning.zero_point - meaning.lowest());
}

std::array<std::int32_t, 2> nearest_ratio(double a, double b, std::int32_t most_a,
                                          std::int32_t most_b) {
  if (a / b > static_cast<double>(most_a) / most_b) {
    const auto [second, first] = nearest_ratio(b, a, most_b, most_a);
    return {first, second};
  }
  std::array<std::int32_t, 2> best{};
  double least_error = INFINITY;
  for (std::int32_t bottom = 1; bottom <= most_b; ++bottom) {
    const double top = std::rint(a / b * bottom);
    if (const double error = std::abs(top / bottom - a / b); error < least_error) {
      least_error = error;
      best = {static_cast<std::int32_t>(top), bottom};
    }
  }
  return best;
}

std::int64_t make_whole(Sampling& axis, double whole) {
  double largest = 0;
  for (auto first = axis.weights.begin(); first != axis.weights.end(); first += axis.taps) {
    double total = 0;
    double magnitude = 0;
    for (auto weight = first; weight != first + axis.taps; ++weight) {
      const double before = std::rint(total);
      total += *weight * whole;
      *weight = static_cast<float>(std::rint(total) - before);
      magnitude += std::abs(*weight);
    }
    largest = std::max(largest, magnitude);
  }
  return largest <= INT16_MAX ? static_cast<std::int64_t>(largest) : std::int64_t{1} << 24;
}

float largest_magnitude(Span<const float> values) {
  float largest = 0;
  for (const float value : values) {
    largest = std::isnan(value) || std::abs(value) > largest ? std::abs(value) : largest;
  }
  return largest;
}

std::optional<int> count_steps(Span<const float> values) {
  // A few float roundings of a value that is 255 steps from zero stay well within this.
  constexpr double tolerance = 2e-4;
  const double largest = largest_magnitude(values);
  if (largest == 0) {
    return 0;
  }
  for (int steps = 1; steps <= 255 && std::isfinite(largest); ++steps) {
    if (std::all_of(values.begin(), values.end(), [per_unit = steps / largest](float value) {
          return std::abs(value * per_unit - std::rint(value * per_unit)) <= tolerance;
        })) {
      return steps;
    }
  }
  return std::nullopt;
}

std::int32_t quantised_value(float value, Quantisation to) {
  return to.type == Type::Int8 ? detail::quantise<std::int8_t>(value, to.scale, to.zero_point)
                               : detail::quantise<std::int16_t>(value, to.scale, to.zero_point);
}

bool only_moves(const Producer& node) {
  const auto* pool = node.as<op::Pool>();
  const auto* resize = node.as<op::Resize>();
  const auto* reduction = node.as<op::Reduce>();
  const auto* scatter = node.as<op::Scatter>();
  return node.as<op::Reshape>() != nullptr || node.as<op::Transpose>() != nullptr ||
         node.as<op::Slice>() != nullptr || node.as<op::Concat>() != nullptr ||
         node.as<op::Pad>() != nullptr || node.as<op::Expand>() != nullptr ||
         node.as<op::Gather>() != nullptr ||
         (scatter != nullptr && !scatter->combine && node.input(1).is_constant()) ||
         (pool != nullptr && pool->pooling == Pooling::Maximum) ||
         (resize != nullptr && resize->y.weights.empty()) ||
         (reduction != nullptr && reduction->reduction == Reduction::Maximum);
}

std::size_t data_inputs(const Producer& node) {
  return node.as<op::Gather>() != nullptr ? 1 : node.node().inputs.size();
}

bool is_indices(const Producer& node, std::ptrdiff_t input) {
  return node.as<op::Scatter>() != nullptr && input == 1;
}

bool is_function_of_one(const Producer& node) {
  return node.as<op::Unary>() != nullptr ||
         (node.as<op::Binary>() != nullptr &&
          ((uniform_value(node.input(0)) && node.input(1).shape() == node.output().shape()) ||
           (uniform_value(node.input(1)) && node.input(0).shape() == node.output().shape())));
}

std::optional<GatedSwish> as_gated_swish(Rewriter& rewriter, const Producer& node) {
  if (!node.is(BinaryFunction::Multiply)) {
    return std::nullopt;
  }
  const std::optional<GatedSwish> swish = gated_by(rewriter, node.input(0), node.input(1));
  return swish ? swish : gated_by(rewriter, node.input(1), node.input(0));
}

std::optional<Magnitude> as_magnitude(Rewriter& rewriter, const Producer& node) {
  Magnitude magnitude;
  const Values& sides = magnitude.sides;
  const bool matches =
      node.is(UnaryFunction::Sqrt) && node.output().type() == Type::Float32 &&
      include_terms(rewriter, node.input(), 2, magnitude) && sides.size() == 2 &&
      std::isfinite(magnitude.constant) &&
      broadcast_shapes(sides[0].shape(), sides[1].shape()) == node.output().shape();
  return matches ? std::optional(magnitude) : std::nullopt;
}

std::vector<bool> find_inner_tensors(const Graph& graph) {
  std::vector<bool> is_inner(graph.tensors.size());
  Graph copy = graph;
  Rewriter::apply(copy, [&](Rewriter& rewriter, const Producer& node) {
    const std::optional<GatedSwish> swish = as_gated_swish(rewriter, node);
    const std::optional<Magnitude> magnitude = as_magnitude(rewriter, node);
    const Values inner = swish ? swish->inner : (magnitude ? magnitude->inner : Values());
    if (std::all_of(inner.begin(), inner.end(),
                    [&](Value x) { return static_cast<bool>(rewriter.sole_producer(x)); })) {
      for (const Value x : inner) {
        is_inner[x.id()] = true;
      }
    }
    return Value();
  });
  return is_inner;
}

std::pair<Value, Window> as_pool(Value x, const op::Reduce& reduction) {
  const Shape& shape = x.shape();
  // The last reduced axis stays apart, so that an image keeps its rows.
  const Shape image{element_count(shape, 0, reduction.first),
                    element_count(shape, reduction.first, reduction.last - 1),
                    shape[reduction.last - 1], element_count(shape, reduction.last, shape.size())};
  if (image[0] == 1) {
    return {reshape(x, image), {{image[1]}, {image[2]}}};
  }
  const std::int64_t count = image[1] * image[2];
  return {reshape(x, {1, image[0], count, image[3]}), {{}, {count}}};
}

}  // namespace ingot::compiler
