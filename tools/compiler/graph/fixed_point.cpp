#include "compiler/graph/fixed_point.hpp"

#include <algorithm>
#include <cmath>

#include "ingot/detail/format/requantise.hpp"

namespace ingot::compiler {
namespace {

/// The shift, less the boost, at which the largest multiplier has 31 bits.
int net_shift(const Requantisation& requantisation) {
  const double largest =
      *std::max_element(requantisation.factors.begin(), requantisation.factors.end());
  int exponent = 0;
  std::frexp(largest, &exponent);
  return largest == 0 ? 1 : std::min(-exponent - 1, detail::max_requantise_shift);
}

int boost_for(int shift) {
  return std::max(1 - shift, 0);
}

}  // namespace

FixedPoint fixed_point(const Requantisation& requantisation) {
  const int shift = net_shift(requantisation);
  FixedPoint fixed{
      {static_cast<std::uint8_t>(boost_for(shift)), static_cast<std::uint8_t>(std::max(shift, 1)),
       static_cast<std::int8_t>(requantisation.zero_point),
       static_cast<std::int8_t>(requantisation.min), static_cast<std::int8_t>(requantisation.max)}};
  fixed.requantise16 = {fixed.requantise.boost(), fixed.requantise.shift(),
                        static_cast<std::int16_t>(requantisation.zero_point),
                        static_cast<std::int16_t>(requantisation.min),
                        static_cast<std::int16_t>(requantisation.max)};
  for (const double factor : requantisation.factors) {
    fixed.multipliers.push_back(static_cast<std::int32_t>(
        std::min(std::llround(std::ldexp(factor, 32 + shift)), 0LL + INT32_MAX)));
  }
  return fixed;
}

detail::schema::Scaling scaling_of(std::int32_t input_zero_point, const Requantisation& output) {
  const FixedPoint fixed = fixed_point(output);
  return {input_zero_point, fixed.multipliers.front(), fixed.requantise16};
}

detail::schema::Widening widening(const Requantisation& requantisation) {
  const FixedPoint fixed = fixed_point(requantisation);
  const detail::schema::Requantise16& rule = fixed.requantise16;
  return {fixed.multipliers.front(), rule.zero_point(), rule.boost(), rule.shift()};
}

detail::schema::Narrowing narrowing(const Requantisation& requantisation) {
  const FixedPoint fixed = fixed_point(requantisation);
  return {fixed.multipliers.front(), fixed.requantise16};
}

std::int64_t largest_sum(const Requantisation& requantisation) {
  const bool is_storable =
      std::all_of(requantisation.factors.begin(), requantisation.factors.end(),
                  [](double factor) { return factor >= 0 && factor < 0x1p20; });
  if (!is_storable) {
    return 0;
  }
  return INT32_MAX >> (requantisation.factors.empty() ? 0 : boost_for(net_shift(requantisation)));
}

}  // namespace ingot::compiler
