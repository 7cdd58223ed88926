#pragma once

#include <cstddef>

#include "ingot/detail/kernels/portable/float_filters.hpp"
#include "ingot/detail/kernels/simd/math.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Applies the activation to a register tile of `pixels` x `vectors` sums.
template <std::size_t pixels, std::size_t vectors>
INGOT_INLINE void activate_tile(Floats (&sums)[pixels][vectors],
                                const schema::Activation& activation, const float* slopes) {
  const auto apply = [&](auto function) INGOT_LAMBDA {
    INGOT_UNROLL
    for (std::size_t vector = 0; vector < vectors; ++vector) {
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        sums[pixel][vector] = function(sums[pixel][vector], vector);
      }
    }
  };
  if (activation.kind() == schema::ActivationKind::Clamp) {
    const Floats low(activation.min());
    apply([&](Floats x, std::size_t /*vector*/) INGOT_LAMBDA { return maximum(x, low); });
    if (!is_plus_infinity(activation.max())) {
      const Floats high(activation.max());
      apply([&](Floats x, std::size_t /*vector*/) INGOT_LAMBDA { return minimum(x, high); });
    }
  } else if (activation.kind() == schema::ActivationKind::PRelu) {
    apply([&](Floats x, std::size_t vector)
              INGOT_LAMBDA { return parametric_relu(x, load(slopes + vector * lanes)); });
  } else if (activation.kind() == schema::ActivationKind::HardSwish) {
    apply([](Floats x, std::size_t /*vector*/) INGOT_LAMBDA { return hard_swish(x); });
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
