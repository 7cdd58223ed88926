#pragma once

// The int16 GEMM of NEON without SDOT. LD4 parts a depth group of eight filters into its four
// depths. Each is widened, and meets one lane of each pixel's inputs in SMLAL. The tile is 8 pixels
// x 8 filters on AArch64, and 4 x 8 on ARMv7.

#include <arm_neon.h>

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/neon/int16_filter_lanes.hpp"
#include "ingot/detail/kernels/portable/int16_patches.hpp"

#if defined(INGOT_AARCH64)
#include "ingot/detail/kernels/aarch64/int16_lane_tile.hpp"
#endif

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct PatchProducts {
  using Totals = FilterLanes::Totals;

  static constexpr std::uint32_t most_vectors = 1;
#if defined(INGOT_AARCH64)
  static constexpr std::size_t pixels(std::size_t /*vectors*/) {
    return 8;
  }
#else
  static constexpr std::size_t pixels(std::size_t /*vectors*/) {
    return 4;
  }
#endif
  static constexpr std::uint32_t in_place_multiple = 4;

  static const PatchBlock& prepared(const PatchBlock& block, std::size_t /*depth*/) {
    return block;
  }

  template <std::size_t vectors>
  class Slice {
   public:
    INGOT_INLINE Slice(const Int8Panel (&filters)[1], std::size_t depth, std::size_t /*pixels*/,
                       schema::Pipeline /*pipeline*/)
        : filters_(filters[0]), depth_(depth) {}

    template <std::size_t count>
    INGOT_INLINE void multiply(const std::int16_t* patches, std::size_t step,
                               Totals (&sums)[1][count]) const {
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < count; ++pixel) {
        sums[0][pixel] = FilterLanes::load_totals(filters_.bias);
      }
      const std::int8_t* weights = filters_.weights;
      const std::int16_t* const end = patches + depth_;
      do {
        const int8x8x4_t depths = vld4_s8(weights);
        int16x4_t inputs[count];
        INGOT_UNROLL
        for (std::size_t pixel = 0; pixel < count; ++pixel) {
          inputs[pixel] = vld1_s16(patches + pixel * step);
        }
        const int16x8_t wide[] = {vmovl_s8(depths.val[0]), vmovl_s8(depths.val[1]),
                                  vmovl_s8(depths.val[2]), vmovl_s8(depths.val[3])};
        add_depth<0>(sums[0], wide[0], inputs);
        add_depth<1>(sums[0], wide[1], inputs);
        add_depth<2>(sums[0], wide[2], inputs);
        add_depth<3>(sums[0], wide[3], inputs);
        weights += vector_group_bytes;
        patches += vector_depth_group;
      } while (patches != end);
    }

#if defined(INGOT_AARCH64)
    INGOT_INLINE void multiply(const std::int16_t* patches, std::size_t step,
                               Totals (&sums)[1][8]) const {
      multiply_eight_patches(patches, step, filters_.weights, depth_, filters_.bias, sums[0]);
    }
#endif

   private:
    template <int lane, std::size_t count>
    static INGOT_INLINE void add_depth(Totals (&sums)[count], int16x8_t weights,
                                       const int16x4_t (&inputs)[count]) {
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < count; ++pixel) {
        sums[pixel].low =
            vmlal_lane_s16(sums[pixel].low, vget_low_s16(weights), inputs[pixel], lane);
#if defined(INGOT_AARCH64)
        sums[pixel].high = vmlal_high_lane_s16(sums[pixel].high, weights, inputs[pixel], lane);
#else
        sums[pixel].high =
            vmlal_lane_s16(sums[pixel].high, vget_high_s16(weights), inputs[pixel], lane);
#endif
      }
    }

    Int8Panel filters_;
    std::size_t depth_;
  };
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
