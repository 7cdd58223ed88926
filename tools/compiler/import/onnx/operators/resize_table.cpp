#include "compiler/import/onnx/operators/resize_table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

float nearest_position(const Interpolation& how, const ResizedAxis& axis, float position) {
  // A position that only float's rounding keeps from a tie is one, as in ONNX Runtime.
  constexpr float tolerance = 1e-6F;
  if (how.rounding == "round_prefer_floor" || how.rounding == "round_prefer_ceil") {
    const float below = std::floor(position);
    const bool is_tie = std::abs(position - below - 0.5F) <= tolerance;
    return is_tie ? below + (how.rounding == "round_prefer_ceil" ? 1.0F : 0.0F)
                  : std::round(position);
  }
  const bool up = how.rounding == "ceil" || (how.rounding == "by_direction" && axis.scale < 1);
  return up ? std::ceil(position) : std::floor(position);
}

std::uint32_t clamped_source(double position, const ResizedAxis& axis) {
  return position > 0
             ? static_cast<std::uint32_t>(std::min(position, static_cast<double>(axis.inputs - 1)))
             : 0;
}

double cubic_weight(double distance, double a) {
  if (distance <= 1) {
    return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  }
  return distance < 2 ? ((a * distance - 5 * a) * distance + 8 * a) * distance - 4 * a : 0;
}

}  // namespace

// In float, and in this order, so that ties fall as they do in ONNX Runtime.
float source_position(const Interpolation& how, const ResizedAxis& axis, std::int64_t output) {
  const auto x = static_cast<float>(output);
  const auto inputs = static_cast<float>(axis.inputs);
  const auto outputs = static_cast<float>(axis.outputs);
  if (how.coordinates == "asymmetric") {
    return x / axis.scale;
  }
  if (how.coordinates == "align_corners") {
    return axis.outputs == 1 ? 0 : x * (inputs - 1) / (outputs - 1);
  }
  if (how.coordinates == "tf_half_pixel_for_nn") {
    return (x + 0.5F) / axis.scale;
  }
  if (how.coordinates == "tf_crop_and_resize") {
    return axis.outputs == 1 ? 0.5F * (axis.start + axis.end) * (inputs - 1)
                             : axis.start * (inputs - 1) +
                                   x * (axis.end - axis.start) * (inputs - 1) / (outputs - 1);
  }
  if (how.coordinates == "pytorch_half_pixel" && axis.outputs == 1) {
    return 0;
  }
  const float offset = how.coordinates == "half_pixel_symmetric"
                           ? inputs / 2 * (1 - outputs / (axis.scale * inputs))
                           : 0;
  return offset + (x + 0.5F) / axis.scale - 0.5F;
}

Sampling sampling_table(const Call& call, const Interpolation& how, const ResizedAxis& axis) {
  Sampling table;
  if (how.mode == "nearest" || axis.is_unchanged()) {
    table.sources.resize(call.reserve_table({axis.outputs}));
    for (std::int64_t output = 0; output < axis.outputs; ++output) {
      table.sources[output] =
          axis.is_unchanged()
              ? static_cast<std::uint32_t>(output)
              : clamped_source(nearest_position(how, axis, source_position(how, axis, output)),
                               axis);
    }
    table.weights.assign(how.mode == "nearest" ? 0 : table.sources.size(), 1);
    return table;
  }
  // Antialiasing stretches the filter over all the inputs that one output stands for.
  const double squeeze = how.antialias ? std::min(axis.scale, 1.0F) : 1;
  const double reach = std::ceil((how.mode == "cubic" ? 2 : 1) / squeeze);
  table.taps = 2 * static_cast<std::int64_t>(std::min(reach, static_cast<double>(limits::extent)));
  table.sources.reserve(call.reserve_table({axis.outputs, table.taps}));
  std::vector<double> weights(table.taps);
  for (std::int64_t output = 0; output < axis.outputs; ++output) {
    const double position = source_position(how, axis, output);
    for (std::int64_t tap = 0; tap < table.taps; ++tap) {
      const double source = std::floor(position) - reach + 1 + static_cast<double>(tap);
      const double distance = std::abs(source - position) * squeeze;
      const bool is_excluded =
          how.exclude_outside && (source < 0 || source >= static_cast<double>(axis.inputs));
      const double weight = how.mode == "cubic" ? cubic_weight(distance, how.cubic_coefficient)
                                                : std::max(1 - distance, 0.0);
      weights[tap] = is_excluded ? 0 : weight;
      // A tap that is no part of the filter must not bring in a NaN.
      const bool is_beyond = how.antialias && distance >= (how.mode == "cubic" ? 2 : 1);
      table.sources.push_back(clamped_source(is_beyond ? std::round(position) : source, axis));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (const double weight : weights) {
      table.weights.push_back(total != 0 ? static_cast<float>(weight / total) : 0);
    }
  }
  return table;
}

}  // namespace ingot::compiler::importer
