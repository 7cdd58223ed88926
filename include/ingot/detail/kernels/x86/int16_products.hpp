#pragma once

// What simd/int16_conv.hpp asks for, on x86. A repeated pair of inputs meets two depths of each
// filter, whose weights are widened as they are read. The tile is 6 pixels x 8 filters on SSE2,
// 6 x 16 on AVX2, and 8 x 32 on AVX-512.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/portable/int16_patches.hpp"
#include "ingot/detail/kernels/x86/int16_filter_lanes.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct PatchProducts {
  using Totals = FilterLanes::Totals;
  static constexpr std::size_t parts = FilterLanes::parts;

  static constexpr std::uint32_t most_vectors = 2 / parts;
  static constexpr std::size_t pixels(std::size_t /*vectors*/) { return parts == 1 ? 8 : 6; }
  static constexpr std::uint32_t in_place_multiple = 2;

  static const PatchBlock& prepared(const PatchBlock& block, std::size_t /*depth*/) {
    return block;
  }

  template <std::size_t vectors>
  class Slice {
   public:
    INGOT_INLINE Slice(const Int8Panel (&filters)[vectors], std::size_t depth,
                       std::size_t /*pixels*/, schema::Pipeline /*pipeline*/)
        : filters_(filters), depth_(depth) {}

    template <std::size_t count>
    INGOT_INLINE void multiply(const std::int16_t* patches, std::size_t step,
                               Totals (&sums)[vectors][count]) const {
      const std::int8_t* weights[vectors];
      INGOT_UNROLL
      for (std::size_t vector = 0; vector < vectors; ++vector) {
        weights[vector] = filters_[vector].weights;
        INGOT_UNROLL
        for (std::size_t pixel = 0; pixel < count; ++pixel) {
          sums[vector][pixel] = FilterLanes::load_in_order(filters_[vector].bias);
        }
      }
      const std::int16_t* const end = patches + depth_;
      do {
        Totals pairs[vectors];
        INGOT_UNROLL
        for (std::size_t vector = 0; vector < vectors; ++vector) {
          pairs[vector] = FilterLanes::load_pairs(weights[vector]);
          weights[vector] += std::size_t{2} * Int16Family::patches.tile;
        }
        INGOT_UNROLL
        for (std::size_t pixel = 0; pixel < count; ++pixel) {
          const Words inputs = repeated(load_vector<std::int32_t>(patches + pixel * step));
          INGOT_UNROLL
          for (std::size_t index = 0; index < vectors * parts; ++index) {
            FilterLanes::add_pairs<(count * vectors >= 8)>(
                sums[index / parts][pixel].part[index % parts], inputs,
                pairs[index / parts].part[index % parts]);
          }
        }
        patches += 2;
      } while (patches != end);
      INGOT_UNROLL
      for (std::size_t index = 0; index < vectors * count; ++index) {
        FilterLanes::settle(sums[index / count][index % count]);
      }
    }

   private:
    const Int8Panel* filters_;
    std::size_t depth_;
  };
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
