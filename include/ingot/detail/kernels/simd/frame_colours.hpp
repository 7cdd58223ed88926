#pragma once

// The rules of base/colour.hpp, for sixteen pixels.

#include "ingot/detail/base/colour.hpp"
#include "ingot/detail/kernels/isa.hpp"
#include INGOT_FOLDER(frame_vectors.hpp)

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

class FrameColours : FrameVectors {
 public:
  INGOT_INLINE explicit FrameColours(const YuvFactors& factors)
      : bias_(all(factors.bias)),
        luma_(all(factors.luma)),
        red_of_v_(all(factors.red_of_v)),
        green_of_u_(all(factors.green_of_u)),
        green_of_v_(all(factors.green_of_v)),
        blue_of_u_(all(factors.blue_of_u)) {}

  INGOT_INLINE static Bytes bytes_of_blends(Sums blends) {
    return narrow<blend_bits>(add(blends, all(blend_one / 2 - blend_start)));
  }

  INGOT_INLINE void rgb_of_yuv(Sums y, Sums u, Sums v, Bytes& red, Bytes& green,
                               Bytes& blue) const {
    const Sums grey = add(bias_, term(y, luma_));
    red = narrow<colour_bits>(add(grey, term(v, red_of_v_)));
    green = narrow<colour_bits>(add(add(grey, term(u, green_of_u_)), term(v, green_of_v_)));
    blue = narrow<colour_bits>(add(grey, term(u, blue_of_u_)));
  }

  INGOT_INLINE Bytes grey_of_luma(Sums y) const {
    return narrow<colour_bits>(add(bias_, term(y, luma_)));
  }

  INGOT_INLINE static Bytes grey_of_rgb(Sums red, Sums green, Sums blue) {
    return narrow<colour_bits>(
        add(add(all(grey_bias), term(red, all(grey_factors[0]))),
            add(term(green, all(grey_factors[1])), term(blue, all(grey_factors[2])))));
  }

 private:
  Sums bias_;
  Sums luma_;
  Sums red_of_v_;
  Sums green_of_u_;
  Sums green_of_v_;
  Sums blue_of_u_;
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
