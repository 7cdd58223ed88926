#pragma once

#include <cstdint>

#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/portable/long_products.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// What `Requantiser` gives for a sum that has had its boost.
INGOT_INLINE std::int8_t requantise_boosted(Sum sum, std::int32_t multiplier, std::int32_t offset,
                                            std::int32_t shift, std::int32_t min,
                                            std::int32_t max) {
  const std::int32_t upper = upper_product(static_cast<std::int32_t>(sum), multiplier);
  const std::int32_t rounded = (upper + offset) >> shift;
  return static_cast<std::int8_t>(rounded < min ? min : (rounded > max ? max : rounded));
}

}  // namespace cortex_m
}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
