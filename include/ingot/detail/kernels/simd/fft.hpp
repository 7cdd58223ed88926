#pragma once

// One frame of an Fft step: what goes before and after the passes.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/fft_passes.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct Transform {
  FftShape shape;
  bool is_inverse;
  bool gives_power;
  const float* twiddles;
  /// May be null.
  const float* window;
  float* scratch;

  void run(const float* frame, float* spectrum) const {
    const PointLayout layout{shape.points()};
    if (shape.is_halved()) {
      take_pairs(frame, layout);
    } else {
      take_points(frame, layout);
    }
    const float* points =
        complex_fft(scratch, scratch + 2 * layout.count, shape.points(), twiddles);
    if (!shape.is_halved()) {
      give_points(points, layout, spectrum);
    } else if (gives_power) {
      untangle<true>(points, layout, spectrum);
    } else {
      untangle<false>(points, layout, spectrum);
    }
  }

 private:
  // An inverse transform is a forward one between two conjugations.
  float imaginary_sign() const { return is_inverse ? -1.0F : 1.0F; }

  INGOT_NOINLINE void take_pairs(const float* from, PointLayout layout) const {
    const float* const end = from + 2 * layout.count;
    float* to = scratch;
    if (const float* weight = window; weight != nullptr) {
      for (; from != end; from += 2, weight += 2, to += PointLayout::step) {
        const float odd = from[1] * weight[1];
        to[0] = from[0] * weight[0];
        to[layout.gap()] = odd;
      }
    }
    for (; from != end; from += 2, to += PointLayout::step) {
      const float odd = from[1];
      to[0] = from[0];
      to[layout.gap()] = odd;
    }
  }

  void take_points(const float* from, PointLayout layout) const {
    const float sign = imaginary_sign();
    float* to = scratch;
    for (std::size_t index = 0; index < layout.count; ++index, to += PointLayout::step) {
      const float weight = window == nullptr ? 1.0F : window[index];
      to[0] = *from++ * weight;
      to[layout.gap()] = shape.is_real ? 0.0F : *from++ * weight * sign;
    }
  }

  INGOT_INLINE static void give(float* spectrum, std::size_t bin, float real, float imaginary,
                                bool as_power) {
    if (as_power) {
      spectrum[bin] = real * real + imaginary * imaginary;
    } else {
      spectrum[2 * bin] = real;
      spectrum[2 * bin + 1] = imaginary;
    }
  }

  void give_points(const float* point, PointLayout layout, float* spectrum) const {
    const float sign = imaginary_sign();
    for (std::size_t bin = 0; bin < shape.bins; ++bin, point += PointLayout::step) {
      // An exact zero keeps the phase of a real bin from flipping between pi and -pi.
      const bool is_real = shape.is_real && (bin == 0 || 2 * bin == layout.count);
      give(spectrum, bin, point[0], is_real ? 0.0F : point[layout.gap()] * sign, gives_power);
    }
  }

  /// Points k and n - k together hold bin k of the even samples and bin k of the odd ones, from
  /// which bins k and n - k of the whole follow.
  template <bool as_power>
  INGOT_NOINLINE void untangle(const float* points, PointLayout layout, float* spectrum) const {
    const std::size_t gap = layout.gap();
    give(spectrum, 0, points[0] + points[gap], 0, as_power);
    give(spectrum, layout.count, points[0] - points[gap], 0, as_power);
    const float sign = imaginary_sign();
    const float* twiddle = twiddles + shape.pass_twiddles();
    const float* low = points + PointLayout::step;
    const float* high = points + (layout.count - 1) * PointLayout::step;
    for (std::size_t bin = 1; low <= high;
         ++bin, twiddle += 2, low += PointLayout::step, high -= PointLayout::step) {
      const float even[] = {(low[0] + high[0]) * 0.5F, (low[gap] - high[gap]) * 0.5F};
      const float odd[] = {low[gap] + high[gap], high[0] - low[0]};
      const float real = odd[0] * twiddle[0] - odd[1] * twiddle[1];
      const float imaginary = odd[0] * twiddle[1] + odd[1] * twiddle[0];
      const float factor = as_power ? 1.0F : sign;
      give(spectrum, layout.count - bin, even[0] - real, (imaginary - even[1]) * factor, as_power);
      give(spectrum, bin, even[0] + real, (imaginary + even[1]) * factor, as_power);
    }
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
