#pragma once

// A product with a matrix of which each column is one short run of weights, as mel filters are.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/portable/float_filters.hpp"
#include "ingot/detail/kernels/simd/math.hpp"
#include "ingot/span.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// From the first value that is NaN or infinite to the last; empty if there is none.
inline Range span_not_finite(Span<const float> values) {
  Range found;
  // Such a value shows in the sum, which is quicker to find.
  if (!is_finite(sum_of(values.data(), values.size()))) {
    for (std::uint32_t index = 0; index < values.size(); ++index) {
      if (!is_finite(values[index])) {
        found = {found.empty() ? index : found.begin, index + 1};
      }
    }
  }
  return found;
}

INGOT_NOINLINE inline void multiply_bands(const schema::Banded& banded, const float* weights,
                                          Span<const float> pixel, float* output) {
  const Range wild = span_not_finite(pixel);
  const schema::Activation activation = *banded.activation();
  const bool is_plain = activation.kind() == schema::ActivationKind::None;
  for (const schema::Band* band : *banded.bands()) {
    const std::uint32_t count = band->count();
    const float* input = pixel.data() + band->first();
    const float bias = *weights++;
    Floats sums(0.0F);
    // Under -Os, a loop that tests at its top takes a second branch in every turn.
    if (const float* const end = weights + std::size_t{count / lanes} * lanes; weights != end) {
      do {
        sums = multiply_add(load(input), load(weights), sums);
        input += lanes;
        weights += lanes;
      } while (weights != end);
    }
    if (const std::uint32_t rest = count % lanes; rest != 0) {
      sums = multiply_add(load(input, rest), load(weights, rest), sums);
      weights += rest;
    }
    // The zeros of the whole matrix would turn such a value into NaN.
    const bool is_spoilt =
        !wild.empty() && (wild.begin < band->first() || wild.end > band->first() + count);
    const float sum = is_spoilt ? not_a_number() : total_of(sums) + bias;
    *output++ = is_plain ? sum : activate(sum, activation, weights, 0);
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
