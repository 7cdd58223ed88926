#pragma once

// The int16 GEMM with SDOT, which is twice as quick as SMLAL even though it takes each input twice:
//
//   x = 256 x high + low + 128,  where both are signed bytes
//
// Each eight inputs of a patch become their low bytes and then their high ones. A tile of 4 pixels
// x 16 filters sums the high bytes' products, shifts them, and goes on with the low ones. 128 times
// each filter's weights joins its bias, once for a block.

#include <arm_neon.h>

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/neon/int16_filter_lanes.hpp"
#include "ingot/detail/kernels/portable/int16_patches.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

// clang-format off
/// Four SDOTs of one vector of weights, each with an instruction beside it.
#define INGOT_QUAD(quad, weights, lane, first, second, third, fourth)         \
  INGOT_SDOT(quad, a, weights, v8, lane) first INGOT_SDOT(quad, b, weights, v9, lane) second \
  INGOT_SDOT(quad, c, weights, v10, lane) third INGOT_SDOT(quad, d, weights, v11, lane) fourth
#define INGOT_FOR_QUAD(quad, text) ".if " #quad " < %c[quads]\n" text ".endif\n"
#define INGOT_SDOT(quad, pixel, weights, inputs, lane) INGOT_FOR_QUAD(quad, \
  "sdot %[" #pixel #quad "].4s, " #weights ".16b, " #inputs ".4b[" #lane "]\n")
#define INGOT_IF_SPLIT(quad, split, whole) INGOT_FOR_QUAD(quad, \
  ".if %c[splits]\n" split "\n.else\n" whole "\n.endif\n")
#define INGOT_FAR(quad, far, at) INGOT_IF_SPLIT(quad, "ldr " #far ", [x9, " #at " + 8]", "")
#define INGOT_NEAR(quad, to, at) \
  INGOT_IF_SPLIT(quad, "ldr d" #to ", [x9, " #at "]", "ldr q" #to ", [x9, " #at "]")
#define INGOT_INSERT(quad, to, far) INGOT_IF_SPLIT(quad, "ins v" #to ".d[1], " #far, "")
#define INGOT_EACH_SUM(quad, text) INGOT_FOR_QUAD(quad, \
  ".irp sum, %[a" #quad "], %[b" #quad "], %[c" #quad "], %[d" #quad "]\n" text "\n.endr\n")
#define INGOT_ALL_SUMS(text) INGOT_EACH_SUM(0, text) INGOT_EACH_SUM(1, text) \
  INGOT_EACH_SUM(2, text) INGOT_EACH_SUM(3, text)
#define INGOT_SUMS(quad) [a##quad] "=&w"(sums[quad][0]), [b##quad] "=&w"(sums[quad][1]), \
  [c##quad] "=&w"(sums[quad][2]), [d##quad] "=&w"(sums[quad][3])

/// The sums of four split patches with 2 or 4 `quads` of filters. A turn takes eight depths, and loads
/// the next one's first operands; the last turn loads those of the pass over the low bytes. If it
/// `splits` its loads, each 64 bits issue beside an SDOT.
///
///   v0 to v3 and v4 to v7: the weights of the two depth groups    x4 to x7 their far halves
///   v8 to v11 inputs    x9 weights    x10 inputs    x11 the depth that is left    x12 the pass
template <std::size_t quads, bool splits>
INGOT_INLINE void multiply_split_patches(const std::int16_t* patches, std::size_t step,
                                         const std::int8_t* weights, std::size_t depth,
                                         const std::int32_t* start, int32x4_t (&sums)[4][4]) {
  __asm__(
      "mov x9, %[weights]\n"
      "add x10, %[patches], 8\n"
      "ldp q0, q1, [x9]\n"
      INGOT_FOR_QUAD(2, "ldp q2, q3, [x9, 32]\n")
      "ldr d8, [x10]\n"
      "ldr d9, [x10, %[one]]\n"
      "ldr d10, [x10, %[two]]\n"
      "ldr d11, [x10, %[three]]\n"
      "mov x11, %[depth]\n"
      "mov x12, 0\n"
      INGOT_ALL_SUMS("movi \\sum\\().4s, 0")
      "1:\n"
      INGOT_QUAD(0, v0, 0, INGOT_FAR(0, x4, 64), INGOT_NEAR(0, 4, 64), INGOT_FAR(1, x5, 80), INGOT_NEAR(1, 5, 80))
      INGOT_QUAD(1, v1, 0, INGOT_INSERT(0, 4, x4), INGOT_FAR(2, x6, 96), INGOT_NEAR(2, 6, 96), INGOT_INSERT(1, 5, x5))
      INGOT_QUAD(2, v2, 0, INGOT_FAR(3, x7, 112), INGOT_NEAR(3, 7, 112), INGOT_INSERT(2, 6, x6), "subs x11, x11, 8\n")
      INGOT_QUAD(3, v3, 0, "add x9, x9, 128\n", "csel x9, x9, %[weights], ne\n", INGOT_INSERT(3, 7, x7), "add x10, x10, 16\n")
      INGOT_QUAD(0, v4, 1, INGOT_FAR(0, x4, 0), INGOT_NEAR(0, 0, 0), INGOT_FAR(1, x5, 16), INGOT_NEAR(1, 1, 16))
      INGOT_QUAD(1, v5, 1, INGOT_INSERT(0, 0, x4), INGOT_FAR(2, x6, 32), INGOT_NEAR(2, 2, 32), INGOT_INSERT(1, 1, x5))
      "csel x10, x10, %[patches], ne\n"
      "prfm pldl1keep, [x9, 384]\n"
      INGOT_QUAD(2, v6, 1, INGOT_FAR(3, x7, 48), INGOT_NEAR(3, 3, 48), INGOT_INSERT(2, 2, x6), INGOT_INSERT(3, 3, x7))
      INGOT_QUAD(3, v7, 1, "ldr d8, [x10]\n", "ldr d9, [x10, %[one]]\n", "ldr d10, [x10, %[two]]\n", "ldr d11, [x10, %[three]]\n")
      "b.ne 1b\n"
      "cbnz x12, 2f\n"
      "ldp q4, q5, [%[start]]\n"
      INGOT_FOR_QUAD(2, "ldp q6, q7, [%[start], 32]\n")
      INGOT_ALL_SUMS("shl \\sum\\().4s, \\sum\\().4s, 8")
      INGOT_EACH_SUM(0, "add \\sum\\().4s, \\sum\\().4s, v4.4s")
      INGOT_EACH_SUM(1, "add \\sum\\().4s, \\sum\\().4s, v5.4s")
      INGOT_EACH_SUM(2, "add \\sum\\().4s, \\sum\\().4s, v6.4s")
      INGOT_EACH_SUM(3, "add \\sum\\().4s, \\sum\\().4s, v7.4s")
      "mov x11, %[depth]\n"
      "mov x12, 1\n"
      "b 1b\n"
      "2:\n"
      : INGOT_SUMS(0), INGOT_SUMS(1), INGOT_SUMS(2), INGOT_SUMS(3)
      : [patches] "r"(patches), [one] "r"(2 * step), [two] "r"(4 * step), [three] "r"(6 * step),
        [weights] "r"(weights), [depth] "r"(depth), [start] "r"(start), [quads] "n"(quads),
        [splits] "n"(splits ? 1 : 0)
      : "cc", "memory", "x4", "x5", "x6", "x7", "x9", "x10", "x11", "x12", "v0", "v1", "v2", "v3",
        "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11");
}
#undef INGOT_QUAD
#undef INGOT_FOR_QUAD
#undef INGOT_SDOT
#undef INGOT_IF_SPLIT
#undef INGOT_FAR
#undef INGOT_NEAR
#undef INGOT_INSERT
#undef INGOT_EACH_SUM
#undef INGOT_ALL_SUMS
#undef INGOT_SUMS
// clang-format on

struct PatchProducts {
  using Totals = FilterLanes::Totals;

  static constexpr std::uint32_t most_vectors = 2;
  static constexpr std::size_t pixels(std::size_t /*vectors*/) { return 4; }
  static constexpr std::uint32_t in_place_multiple = 8;

  static INGOT_INLINE PatchBlock prepared(PatchBlock block, std::size_t depth) {
    const uint8x16_t places{0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15};
    const uint8x16_t signs = vcombine_u8(vdup_n_u8(0x80), vdup_n_u8(0));
    const auto split = [&](const std::int16_t* from) INGOT_LAMBDA {
      return vreinterpretq_s16_u8(vqtbl1q_u8(vreinterpretq_u8_s16(vld1q_s16(from)), places) ^
                                  signs);
    };
    // Two pixels at a time hide each other's latency. A last odd one is taken twice over.
    for (std::size_t pixel = 0; pixel < block.pixels; pixel += 2) {
      const std::size_t next = pixel + 1 < block.pixels ? 1 : 0;
      const std::int16_t* from = block.first + pixel * block.step;
      std::int16_t* to = block.scratch + pixel * block.scratch_step;
      for (std::size_t at = 0; at < depth; at += in_place_multiple) {
        const int16x8_t first = split(from + at);
        const int16x8_t second = split(from + next * block.step + at);
        vst1q_s16(to + at, first);
        vst1q_s16(to + next * block.scratch_step + at, second);
      }
    }
    block.first = block.scratch;
    block.step = block.scratch_step;
    return block;
  }

  template <std::size_t vectors>
  class Slice {
   public:
    INGOT_INLINE Slice(const Int8Panel (&filters)[vectors], std::size_t depth, std::size_t pixels,
                       schema::Pipeline pipeline)
        : bias_(filters[0].bias),
          weights_(filters[0].weights),
          depth_(depth),
          splits_loads_(pipeline != schema::Pipeline::OutOfOrder) {
      if (pixels < PatchProducts::pixels(vectors)) {
        return;
      }
      int32x4_t totals[quads] = {};
      for (const std::int8_t* weights = weights_; weights != weights_ + depth * vector_tile;
           weights += vector_group_bytes) {
        const int8x16x4_t group = vld1q_s8_x4(weights);
        INGOT_UNROLL
        for (std::size_t quad = 0; quad < quads; ++quad) {
          totals[quad] = vdotq_s32(totals[quad], group.val[quad], vdupq_n_s8(1));
        }
      }
      INGOT_UNROLL
      for (std::size_t quad = 0; quad < quads; ++quad) {
        store_vector(start_ + 4 * quad, started(quad, totals[quad]));
      }
    }

    /// One pixel's loads would outweigh its products, so it takes all three sums in one pass.
    INGOT_INLINE void multiply(const std::int16_t* patch, std::size_t /*step*/,
                               Totals (&sums)[vectors][1]) const {
      int32x4_t low[quads] = {};
      int32x4_t high[quads] = {};
      int32x4_t totals[quads] = {};
      const std::int8_t* weights = weights_;
      for (const std::int16_t* const end = patch + depth_; patch != end; patch += 8) {
        const int8x16_t bytes = vreinterpretq_s8_s16(vld1q_s16(patch));
        const int8x16x4_t first = vld1q_s8_x4(weights);
        const int8x16x4_t second = vld1q_s8_x4(weights + vector_group_bytes);
        INGOT_UNROLL
        for (std::size_t quad = 0; quad < quads; ++quad) {
          low[quad] = vdotq_laneq_s32(low[quad], first.val[quad], bytes, 0);
          high[quad] = vdotq_laneq_s32(high[quad], first.val[quad], bytes, 2);
          totals[quad] = vdotq_s32(totals[quad], first.val[quad], vdupq_n_s8(1));
          low[quad] = vdotq_laneq_s32(low[quad], second.val[quad], bytes, 1);
          high[quad] = vdotq_laneq_s32(high[quad], second.val[quad], bytes, 3);
          totals[quad] = vdotq_s32(totals[quad], second.val[quad], vdupq_n_s8(1));
        }
        weights += std::size_t{2} * vector_group_bytes;
      }
      INGOT_UNROLL
      for (std::size_t quad = 0; quad < quads; ++quad) {
        part(sums, quad, 0) = as<int32x4_t>((as<Words>(high[quad]) << 8) + as<Words>(low[quad]) +
                                            started(quad, totals[quad]));
      }
    }

    INGOT_INLINE void multiply(const std::int16_t* patches, std::size_t step,
                               Totals (&sums)[vectors][4]) const {
      int32x4_t tile[4][4];
      splits_loads_
          ? multiply_split_patches<quads, true>(patches, step, weights_, depth_, start_, tile)
          : multiply_split_patches<quads, false>(patches, step, weights_, depth_, start_, tile);
      INGOT_UNROLL
      for (std::size_t index = 0; index < 4 * quads; ++index) {
        part(sums, index / 4, index % 4) = tile[index / 4][index % 4];
      }
    }

   private:
    /// Vectors of four filters.
    static constexpr std::size_t quads = 2 * vectors;

    INGOT_INLINE Words started(std::size_t quad, int32x4_t total_weights) const {
      return load_vector<Words>(bias_ + 4 * quad) + (as<Words>(total_weights) << 7);
    }

    template <std::size_t count>
    static INGOT_INLINE int32x4_t& part(Totals (&sums)[vectors][count], std::size_t quad,
                                        std::size_t pixel) {
      return quad % 2 == 0 ? sums[quad / 2][pixel].low : sums[quad / 2][pixel].high;
    }

    const std::int32_t* bias_;
    const std::int8_t* weights_;
    std::size_t depth_;
    bool splits_loads_;
    std::int32_t start_[4 * quads];
  };
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
