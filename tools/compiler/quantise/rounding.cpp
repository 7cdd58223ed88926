#include "compiler/quantise/rounding.hpp"

#include <algorithm>

namespace ingot::compiler {

void Rounding::clamp_first(float low, float high) {
  const std::int32_t new_max = std::clamp(quantised_value(high, to), min, max);
  min = std::min(std::clamp(quantised_value(low, to), min, max), new_max);
  max = new_max;
}

Requantisation Rounding::of_units(std::vector<double> units) const {
  for (double& unit : units) {
    unit /= to.scale;
  }
  return {units, to.zero_point, min, max, to.type};
}

}  // namespace ingot::compiler
