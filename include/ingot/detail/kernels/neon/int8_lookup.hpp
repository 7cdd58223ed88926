#pragma once

// Looks bytes up in a table of 256, with AArch64's table instructions.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/int8_lookup.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

#if defined(INGOT_AARCH64)

class VectorTable {
 public:
  explicit VectorTable(const std::uint8_t* entries)
      : quarters_{vld1q_u8_x4(entries), vld1q_u8_x4(entries + 64), vld1q_u8_x4(entries + 128),
                  vld1q_u8_x4(entries + 192)} {}

  INGOT_INLINE ByteVector operator()(ByteVector bytes) const {
    const auto places = as<uint8x16_t>(bytes);
    const uint8x16_t lower =
        vqtbx4q_u8(vqtbl4q_u8(quarters_[0], places), quarters_[1], places ^ 64);
    return as<ByteVector>(
        vqtbx4q_u8(vqtbx4q_u8(lower, quarters_[2], places ^ 128), quarters_[3], places ^ 192));
  }

 private:
  uint8x16x4_t quarters_[4];
};

inline std::size_t look_up_vectors(AnyInt8 /*family*/, const std::uint8_t* entries,
                                   const std::uint8_t* input, std::size_t count,
                                   std::uint8_t* output) {
  return look_up_with<VectorTable>(entries, input, count, output);
}

#endif

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
