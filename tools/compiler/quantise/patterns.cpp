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
  return {quantise(dequantise(x.bytes, x.meaning), meaning), meaning};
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
  return node.as<op::Reshape>() != nullptr || node.as<op::Transpose>() != nullptr ||
         node.as<op::Slice>() != nullptr || node.as<op::Concat>() != nullptr ||
         node.as<op::Pad>() != nullptr || node.as<op::Expand>() != nullptr ||
         node.as<op::Gather>() != nullptr ||
         (pool != nullptr && pool->pooling == Pooling::Maximum) ||
         (resize != nullptr && resize->y.weights.empty()) ||
         (reduction != nullptr && reduction->reduction == Reduction::Maximum);
}

std::size_t data_inputs(const Producer& node) {
  return node.as<op::Gather>() != nullptr ? 1 : node.node().inputs.size();
}

bool is_function_of_one(const Producer& node) {
  return node.as<op::Unary>() != nullptr ||
         (node.as<op::Binary>() != nullptr &&
          ((uniform_value(node.input(0)) && node.input(1).shape() == node.output().shape()) ||
           (uniform_value(node.input(1)) && node.input(0).shape() == node.output().shape())));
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
