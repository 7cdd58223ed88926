#pragma once

// Int8 arithmetic element by element, with the DSP extension's requantising. A vector is one sum.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/dsp/instructions.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// It takes all the elements.
template <class SumAt>
INGOT_NOINLINE std::size_t combine_vectors(AnyInt8 /*family*/, std::size_t count,
                                           const schema::Requantise& rule, std::int32_t multiplier,
                                           std::int8_t* output, SumAt sum_at) {
  const Requantiser requantise(rule);
  const int boost = requantise.boost;
  const int shift = requantise.shift;
  const std::int32_t offset = requantise.offset;
  const auto read = [](const std::int8_t* first, std::size_t index, std::size_t step)
                        INGOT_LAMBDA { return static_cast<Sum>(first[index * step]); };
  const SumAt own = sum_at;
  for (std::size_t index = 0; index < count; ++index) {
    output[index] = cortex_m::saturate(
        cortex_m::add_upper_product(own(read, index) << boost, multiplier, offset) >> shift);
  }
  if (cortex_m::is_narrow(requantise)) {
    cortex_m::narrow(requantise, output, count, 1, 0);
  }
  return count;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
