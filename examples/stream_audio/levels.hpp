#pragma once

// Between real numbers and the elements of a port, which are float or quantised.

#include <cmath>
#include <ingot/tensor.hpp>
#include <limits>
#include <type_traits>

namespace stream_audio {

/// An integer q stands for (q - zero point) x scale.
template <class Element>
float real_of(Element value, const ingot::TensorInfo& port) {
  const auto level = static_cast<float>(value);
  return std::is_integral_v<Element> ? (level - static_cast<float>(port.zero_point)) * port.scale
                                     : level;
}

template <class Element>
Element element_of(float real, const ingot::TensorInfo& port) {
  if constexpr (std::is_integral_v<Element>) {
    using Limits = std::numeric_limits<Element>;
    const float level = std::nearbyint(real / port.scale) + static_cast<float>(port.zero_point);
    return static_cast<Element>(std::fmin(std::fmax(level, Limits::min()), Limits::max()));
  } else {
    return real;
  }
}

}  // namespace stream_audio
