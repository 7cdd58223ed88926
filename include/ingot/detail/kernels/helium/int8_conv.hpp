#pragma once

// Convolution with Helium.

#include <arm_mve.h>

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/im2col_conv.hpp"
#include "ingot/detail/kernels/helium/int8_gemm.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

struct HeliumLoops {
  static INGOT_INLINE void multiply(const ByteGemm& gemm) { multiply_patches(&gemm); }

  /// Copies so many runs of bytes.
  static INGOT_INLINE void copy(const std::int8_t* from, std::size_t from_step,
                                std::uint32_t length, std::uint32_t count, std::int8_t* to,
                                std::size_t to_step) {
    for (std::uint32_t start = 0; start < length; start += 16) {
      const mve_pred16_t active = vctp8q(length - start);
      const std::int8_t* source = from + start;
      std::int8_t* destination = to + start;
      for (std::uint32_t run = 0; run < count; ++run) {
        vstrbq_p_s8(destination, vldrbq_z_s8(source, active), active);
        source += from_step;
        destination += to_step;
      }
    }
  }
};

}  // namespace cortex_m

template <Variants variants>
INGOT_INLINE void convolve(Pruned<catalogue::HeliumInt8, variants> /*family*/,
                           const Int8Convolution& job, Range rows) {
  cortex_m::convolve_by_im2col<cortex_m::HeliumLoops, variants>(job, rows);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
