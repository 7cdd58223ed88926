#pragma once

#include <cstddef>

#include "ingot/detail/kernels/portable/float_filters.hpp"
#include "ingot/detail/kernels/pruning.hpp"
#include "ingot/detail/kernels/simd/halves.hpp"
#include "ingot/detail/kernels/simd/math.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Applies the activation to a register tile of `pixels` x `vectors` sums.
template <Variants variants = every_variant, class Vector, std::size_t pixels, std::size_t vectors,
          class T>
INGOT_INLINE void activate_tile(Vector (&sums)[pixels][vectors],
                                const schema::Activation& activation, const T* slopes) {
  const auto apply = [&](auto function) INGOT_LAMBDA {
    INGOT_UNROLL
    for (std::size_t vector = 0; vector < vectors; ++vector) {
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        sums[pixel][vector] = function(sums[pixel][vector], vector);
      }
    }
  };
  if (chooses<variants, variant::clamp>(activation.kind() == schema::ActivationKind::Clamp)) {
    const Vector low(activation.min());
    apply([&](Vector x, std::size_t /*vector*/) INGOT_LAMBDA { return maximum(x, low); });
    if (!is_plus_infinity(activation.max())) {
      const Vector high(activation.max());
      apply([&](Vector x, std::size_t /*vector*/) INGOT_LAMBDA { return minimum(x, high); });
    }
  } else if (chooses<variants, variant::prelu>(activation.kind() ==
                                               schema::ActivationKind::PRelu)) {
    apply([&](Vector x, std::size_t vector)
              INGOT_LAMBDA { return parametric_relu(x, load(slopes + vector * lanes_of<T>)); });
  } else if (chooses<variants, variant::hard_swish>(activation.kind() ==
                                                    schema::ActivationKind::HardSwish)) {
    apply([](Vector x, std::size_t /*vector*/) INGOT_LAMBDA { return hard_swish(x); });
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
