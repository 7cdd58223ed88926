#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/kernels/isa.hpp"

namespace ingot::detail {
inline namespace INGOT_ISA {

/// As ONNX's QuantizeLinear. NaN gives the lowest value.
inline std::int8_t quantise(float value, float scale, std::int32_t zero_point) {
  // Adding this leaves no bits for a fraction, so the addition rounds ties to even.
  constexpr float rounder = 0x1.8p23F;
  const auto lowest = static_cast<float>(INT8_MIN - zero_point);
  const auto highest = static_cast<float>(INT8_MAX - zero_point);
  const float steps = value / scale;
  const float clamped = steps > lowest ? (steps < highest ? steps : highest) : lowest;
  return static_cast<std::int8_t>(static_cast<std::int32_t>(clamped + rounder) -
                                  static_cast<std::int32_t>(rounder) + zero_point);
}

/// The results are `output_step` apart.
inline void quantise(const float* input, std::size_t count, float scale, std::int32_t zero_point,
                     std::int8_t* output, std::size_t output_step) {
  for (std::size_t index = 0; index < count; ++index) {
    output[index * output_step] = quantise(input[index], scale, zero_point);
  }
}

inline void dequantise(const std::int8_t* input, std::size_t count, float scale,
                       std::int32_t zero_point, float* output) {
  for (std::size_t index = 0; index < count; ++index) {
    output[index] = static_cast<float>(input[index] - zero_point) * scale;
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::detail
