#include "compiler/quantise/wide_sums.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/fixed_point.hpp"
#include "compiler/optimise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// Sums keep so many bits below a step of the output, which leaves 32 bits room for its range.
constexpr int bits_below_a_step = 12;

/// A normalisation's weights and biases, in units of 2^-`bits` steps of the output.
struct WholeAffine {
  std::vector<std::int32_t> weights;
  std::vector<std::int32_t> biases;
  int bits = 0;
};

/// Empty unless each is below 2^30.
std::vector<std::int32_t> whole_multiples(const std::vector<double>& reals, double unit) {
  std::vector<std::int32_t> wholes;
  for (const double real : reals) {
    const double whole = std::rint(real / unit);
    if (!(std::abs(whole) < 0x1p30)) {
      return {};
    }
    wholes.push_back(static_cast<std::int32_t>(whole));
  }
  return wholes;
}

/// One of each if the node has neither.
std::optional<WholeAffine> whole_affine(const Values& inputs, double output_scale) {
  constexpr int fewest_bits = 3;
  if (!are_constant({inputs.begin() + 1, inputs.end()})) {
    return std::nullopt;
  }
  const std::vector<double> scales = inputs.size() > 1 ? inputs[1].doubles() : std::vector{1.0};
  const std::vector<double> biases =
      inputs.size() > 2 ? inputs[2].doubles() : std::vector<double>(scales.size());
  // The step divides by the root of a sum, not of a mean, and its products drop two more bits.
  const double gain = 4 * std::sqrt(static_cast<double>(inputs[0].size(-1)));
  for (int bits = bits_below_a_step; bits >= fewest_bits; --bits) {
    const double unit = std::ldexp(output_scale, -bits);
    WholeAffine affine{whole_multiples(scales, unit / gain), whole_multiples(biases, unit), bits};
    if (!affine.weights.empty() && !affine.biases.empty()) {
      return affine;
    }
  }
  return std::nullopt;
}

/// A constant of whole numbers that fit 16 bits.
std::optional<Quantised> whole_words(Value x) {
  if (!x.is_constant() || x.type() != Type::Float32) {
    return std::nullopt;
  }
  const std::vector<float> values = x.floats();
  const bool fits = std::all_of(values.begin(), values.end(), [](float value) {
    return value == std::rint(value) && value >= INT16_MIN && value <= INT16_MAX;
  });
  const Quantisation meaning{1, 0, Type::Int16};
  return fits ? std::optional(Quantised{quantise(x, meaning), meaning}) : std::nullopt;
}

}  // namespace

Value integer_matrix_product(Rewriter& rewriter, const Producer& node, const Rounding& rounding) {
  const auto left = quantised_form(rewriter, node.input(0));
  auto right = quantised_form(rewriter, node.input(1));
  right = right || !left ? right : whole_words(node.input(1));
  if (!left || !right || node.as<op::MatMul>()->is_distance) {
    return {};
  }
  const double unit = double{left->meaning.scale} * right->meaning.scale;
  const int dropped_bits =
      std::clamp(std::ilogb(rounding.to.scale / unit) - bits_below_a_step, 0, 63);
  const op::Int16MatMul product{{left->meaning.zero_point, right->meaning.zero_point},
                                dropped_bits,
                                rounding.of_units({std::ldexp(unit, dropped_bits)})};
  return largest_sum(product.output) > 0 ? redo(node, product, {left->bytes, right->bytes})
                                         : Value();
}

Value integer_normalisation(Rewriter& rewriter, const Producer& node, const Rounding& rounding) {
  constexpr int most_fraction_bits = 14;
  constexpr int fewest_fraction_bits = 6;
  const op::Normalise& real = *node.as<op::Normalise>();
  const auto x = quantised_form(rewriter, node.input());
  const std::optional<WholeAffine> affine = whole_affine(node.inputs(), rounding.to.scale);
  if (!x || !affine || !(real.epsilon >= 0)) {
    return {};
  }
  const auto count = static_cast<double>(node.input().size(-1));
  const double epsilon = count * real.epsilon / x->meaning.scale / x->meaning.scale;
  op::Int16Normalise integer{real.centre, x->meaning.zero_point, most_fraction_bits};
  for (; integer.fraction_bits >= fewest_fraction_bits; integer.fraction_bits -= 2) {
    if (std::ldexp(count * 0x1p32 + epsilon, integer.fraction_bits) <= 0x1p63) {
      integer.epsilon =
          static_cast<std::uint64_t>(std::rint(std::ldexp(epsilon, integer.fraction_bits)));
      integer.output = rounding.of_units({std::ldexp(double{rounding.to.scale}, -affine->bits)});
      const Shape shape{static_cast<std::int64_t>(affine->weights.size())};
      return redo(node, integer,
                  {x->bytes, rewriter.builder().constant(shape, affine->weights),
                   rewriter.builder().constant(shape, affine->biases)});
    }
  }
  return {};
}

}  // namespace ingot::compiler
