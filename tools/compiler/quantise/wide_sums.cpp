#include "compiler/quantise/wide_sums.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/graph/fixed_point.hpp"
#include "compiler/optimise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// Sums keep so many bits below a step of the output, which leaves 32 bits room for its range.
constexpr int bits_below_a_step = 12;

/// Pairs of a weight and a bias, in units of 2^-`bits` steps of the output; one pair if the node
/// has neither. Empty if they have no integer form.
std::vector<std::int32_t> affine_pairs(const Producer& node, double output_scale, int& bits) {
  constexpr int fewest_bits = 3;
  const Values inputs = node.inputs();
  if (!are_constant({inputs.begin() + 1, inputs.end()})) {
    return {};
  }
  const std::vector<double> scales = inputs.size() > 1 ? inputs[1].doubles() : std::vector{1.0};
  const std::vector<double> biases =
      inputs.size() > 2 ? inputs[2].doubles() : std::vector<double>(scales.size());
  // The step's shares have 30 bits of fraction, and it keeps the upper word of their products.
  const double gain = 4 * std::sqrt(static_cast<double>(inputs[0].size(-1)));
  std::vector<double> reals;
  for (std::size_t channel = 0; channel < scales.size(); ++channel) {
    reals.insert(reals.end(),
                 {scales[channel] * gain / output_scale, biases[channel] / output_scale});
  }
  for (bits = bits_below_a_step; bits >= fewest_bits; --bits) {
    std::vector<std::int32_t> pairs;
    for (const double real : reals) {
      if (const double whole = std::rint(std::ldexp(real, bits)); std::abs(whole) <= 0x1p30) {
        pairs.push_back(static_cast<std::int32_t>(whole));
      }
    }
    if (pairs.size() == reals.size()) {
      return pairs;
    }
  }
  return {};
}

}  // namespace

Value integer_matrix_product(Rewriter& rewriter, const Producer& node, const Rounding& rounding) {
  const auto left = quantised_form(rewriter, node.input(0));
  const auto right = quantised_form(rewriter, node.input(1));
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
  int bits = 0;
  const std::vector<std::int32_t> pairs = affine_pairs(node, rounding.to.scale, bits);
  if (!x || pairs.empty() || !(real.epsilon >= 0)) {
    return {};
  }
  const auto count = static_cast<double>(node.input().size(-1));
  const double epsilon = count * real.epsilon / x->meaning.scale / x->meaning.scale;
  op::Int16Normalise integer{real.centre, x->meaning.zero_point, most_fraction_bits};
  for (; integer.fraction_bits >= fewest_fraction_bits; integer.fraction_bits -= 2) {
    if (std::ldexp(count * 0x1p32 + epsilon, integer.fraction_bits) <= 0x1p63) {
      integer.epsilon =
          static_cast<std::uint64_t>(std::rint(std::ldexp(epsilon, integer.fraction_bits)));
      integer.output = rounding.of_units({std::ldexp(double{rounding.to.scale}, -bits)});
      const Value affine =
          rewriter.builder().constant({static_cast<std::int64_t>(pairs.size())}, pairs);
      return redo(node, integer, {x->bytes, affine});
    }
  }
  return {};
}

}  // namespace ingot::compiler
