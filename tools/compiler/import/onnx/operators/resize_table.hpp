#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "compiler/import/onnx/call.hpp"

namespace ingot::compiler::importer {

/// Resize's attributes, by ONNX's names for their values.
struct Interpolation {
  std::string_view mode = "nearest";
  std::string_view coordinates = "asymmetric";
  /// Also "by_direction": down when enlarging and up when shrinking, as before opset 11.
  std::string_view rounding = "by_direction";
  float cubic_coefficient = -0.75F;
  bool exclude_outside = false;
  bool antialias = false;
};

struct ResizedAxis {
  std::int64_t inputs = 1;
  std::int64_t outputs = 1;
  float scale = 1;
  /// The region of interest, as fractions of the input.
  float start = 0;
  float end = 1;

  bool is_unchanged() const { return inputs == outputs && scale == 1 && start == 0 && end == 1; }
};

/// Where in the input an output position lies.
float source_position(const Interpolation& how, const ResizedAxis& axis, std::int64_t output);

Sampling sampling_table(const Call& call, const Interpolation& how, const ResizedAxis& axis);

}  // namespace ingot::compiler::importer
