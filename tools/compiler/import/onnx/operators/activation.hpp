#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "compiler/graph/builder.hpp"

namespace ingot::compiler::importer {

/// A function of one tensor and up to two numbers. Besides being operators, these are named by the
/// attributes of recurrent layers and of fused convolutions.
struct NamedActivation {
  using Parameters = std::array<float, 2>;

  std::string_view name;
  std::size_t parameter_count;
  Parameters defaults;
  Value (*apply)(Value x, Parameters parameters);
};

/// Ignores case, as ONNX Runtime does. Refuses an unknown name.
const NamedActivation& find_activation(std::string_view name);

Value tanh_gelu(Value x);
/// x * sigmoid(alpha * x).
Value swish(Value x, float alpha);

}  // namespace ingot::compiler::importer
