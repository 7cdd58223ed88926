#pragma once

// The lanes of frame_tiles.hpp for a core without vectors: one row at a time. Blending down takes
// most of the work, and does two samples with each multiplication, in the halves of a word.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/portable/frame_tiles.hpp"
#include "ingot/detail/kernels/portable/paint_pixels.hpp"

#if defined(INGOT_HELIUM)
#include "ingot/detail/kernels/helium/frame_row.hpp"
#endif

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

class OneRow {
 public:
  static constexpr std::uint32_t count = 1;
  /// The bytes of a row that it holds, and the multiple in which it reads them.
  static constexpr std::uint32_t window = least_window_bytes;
  static constexpr std::uint32_t chunk = 1;
  /// The most columns of a tile.
  static constexpr std::uint32_t widest = 32;

  /// Fills a lane of the window with so many bytes.
  INGOT_NOINLINE void blend_down(const RowTaps& taps, std::uint32_t bytes, std::uint32_t /*lane*/) {
    line_ = taps.count == 1 ? taps.first : window_;
    if (taps.count == 1) {
      return;
    }
#if defined(INGOT_HELIUM)
    blend_vectors(taps, bytes, window_);
#else
    const std::uint32_t paired = bytes / 8 * 8;
    with_taps<4>(taps.count, [&](auto constant) INGOT_LAMBDA {
      constexpr std::uint32_t known = constant;
      blend_bytes<known == 1 ? 0 : known>(taps, paired, window_);
    });
    for (std::uint32_t at = paired; at < bytes; ++at) {
      std::uint32_t sum = blend_one / 2;
      for (std::uint32_t tap = 0; tap < taps.count; ++tap) {
        sum += taps.first[tap * taps.row_stride + at] * taps.weights[tap];
      }
      window_[at] = static_cast<std::uint8_t>(sum >> blend_bits);
    }
#endif
  }

  /// Fills it with the fields of so many words of RGB565, as bytes.
  INGOT_NOINLINE void blend_fields(const RowTaps& taps, std::uint32_t words, bool is_big_endian,
                                   std::uint32_t /*lane*/) {
    line_ = window_;
    const std::uint32_t paired = words / 2 * 2;
    is_big_endian ? blend_words<std::uint32_t, true>(taps, {0, paired})
                  : blend_words<std::uint32_t, false>(taps, {0, paired});
    if (paired != words) {
      is_big_endian ? blend_words<std::uint16_t, true>(taps, {paired, words})
                    : blend_words<std::uint16_t, false>(taps, {paired, words});
    }
  }

  /// Where that puts each field of its first word, and how far apart the words then lie.
  static std::uint32_t field_origin(std::uint32_t field, std::uint32_t /*words*/) {
    return field;
  }
  static constexpr std::uint32_t field_step = 3;

  /// Comes between filling so many bytes of so many lanes, and blending across them.
  void finish_window(std::uint32_t /*bytes*/, std::uint32_t /*lanes*/) {}

  /// Blends one component of so many columns. Its sample i is at origin + i x step in the window.
  INGOT_NOINLINE void blend_across(const Footprints& table, std::uint32_t columns,
                                   std::uint32_t origin, std::uint32_t step,
                                   std::uint32_t component) {
    with_taps<6>(table.taps, [&](auto constant) INGOT_LAMBDA {
      constexpr std::uint32_t known = constant;
      const std::uint32_t taps = known != 0 ? known : table.taps;
      const std::uint8_t* const line = line_;
      const std::uint8_t* entry = table.entries;
      for (std::int16_t *blend = blends_ + std::size_t{component} * widest, *end = blend + columns;
           blend != end;) {
        const std::uint8_t* sample = line + (origin + Footprints::first_of(entry) * step);
        entry += Footprints::header_bytes;
        int sum = blend_start;
        INGOT_UNROLL
        for (std::uint32_t tap = 0; tap < known; ++tap) {
          sum += sample[std::size_t{tap} * step] * entry[tap];
        }
        for (std::uint32_t tap = known; tap < taps; ++tap) {
          sum += sample[std::size_t{tap} * step] * entry[tap];
        }
        entry += taps;
        *blend++ = static_cast<std::int16_t>(sum);
      }
    });
  }

  /// Turns the blends into colours, and stores them.
  INGOT_NOINLINE void paint(const Fitting& job, const Canvas& canvas, Range rows,
                            Range columns) const {
    const Image& image = canvas.image;
    const std::uint32_t run = job.is_transposed ? 1 : columns.size();
    for (std::uint32_t x = columns.begin; x < columns.end; x += run) {
      paint_pixels<widest>(job, canvas, blends_ + (x - columns.begin), run,
                           job.is_transposed ? image.pixel<std::uint8_t>(x, rows.begin)
                                             : image.pixel<std::uint8_t>(rows.begin, x));
    }
  }

 private:
  static constexpr std::uint32_t both_halves = 0x00010001;

  template <class Word>
  INGOT_INLINE static std::uint32_t load(const std::uint8_t* from) {
    Word word = 0;
    std::memcpy(&word, from, sizeof word);
    return word;
  }

  /// Where the count is known, the weights stay in registers. Otherwise two words share each.
  template <std::uint32_t known>
  INGOT_INLINE static void blend_bytes(const RowTaps taps, std::uint32_t bytes, std::uint8_t* to) {
    constexpr std::uint32_t words = known == 0 ? 2 : 1;
    constexpr std::uint32_t low_bytes = 0xFF * both_halves;
    std::uint32_t weights[known + 1] = {};
    INGOT_UNROLL
    for (std::uint32_t tap = 0; tap < known; ++tap) {
      weights[tap] = taps.weights[tap];
    }
    for (const std::uint8_t *from = taps.first, *end = from + bytes; from != end;) {
      std::uint32_t even[words];
      std::uint32_t odd[words];
      const auto add = [&](const std::uint8_t* row, std::uint32_t weight,
                           bool is_first) INGOT_LAMBDA {
        INGOT_UNROLL
        for (std::size_t at = 0; at < words; ++at) {
          constexpr std::uint32_t rounding = blend_one / 2 * both_halves;
          const std::uint32_t four = load<std::uint32_t>(row + 4 * at);
          even[at] = (is_first ? rounding : even[at]) + (four & low_bytes) * weight;
          odd[at] = (is_first ? rounding : odd[at]) + (four >> 8U & low_bytes) * weight;
        }
      };
      if constexpr (known != 0) {
        INGOT_UNROLL
        for (std::uint32_t tap = 0; tap < known; ++tap) {
          add(from + tap * taps.row_stride, weights[tap], tap == 0);
        }
      } else {
        add(from, taps.weights[0], true);
        for (std::uint32_t tap = 1; tap < taps.count; ++tap) {
          add(from + tap * taps.row_stride, taps.weights[tap], false);
        }
      }
      INGOT_UNROLL
      for (std::size_t at = 0; at < words; ++at, from += 4, to += 4) {
        const std::uint32_t four =
            (even[at] >> blend_bits & low_bytes) | (odd[at] << (8 - blend_bits) & ~low_bytes);
        std::memcpy(to, &four, sizeof four);
      }
    }
  }

  /// `Words` holds one or two. Each form is a function of its own, so that it has every register.
  template <class Words, bool is_big_endian>
  INGOT_NOINLINE void blend_words(const RowTaps& taps, Range words) {
    constexpr std::size_t step = sizeof(Words) / 2;
    const std::size_t row_stride = taps.row_stride;
    const std::uint8_t* const weights = taps.weights;
    const std::uint8_t* from = taps.first + std::size_t{2} * words.begin;
    std::uint8_t* const end = window_ + std::size_t{field_step} * words.end;
    for (std::uint8_t* to = window_ + std::size_t{field_step} * words.begin; to != end;
         to += field_step * step, from += sizeof(Words)) {
      std::uint32_t sums[3] = {};
      std::uint32_t tap = taps.count;
      do {
        --tap;
        const std::uint32_t stored = load<Words>(from + tap * row_stride);
        // The halves change places too, and change back when they are stored.
        const std::uint32_t pair = is_big_endian ? __builtin_bswap32(stored) : stored;
        sums[0] += (pair >> 11U & 31 * both_halves) * weights[tap];
        sums[1] += (pair >> 5U & 63 * both_halves) * weights[tap];
        sums[2] += (pair & 31 * both_halves) * weights[tap];
      } while (tap != 0);
      INGOT_UNROLL
      for (std::size_t field = 0; field < 3; ++field) {
        // `byte_of_fields`, for both halves.
        const std::uint32_t bits = field == 1 ? 6 : 5;
        const std::uint32_t bytes =
            (sums[field] + (sums[field] >> bits & 0xFF * both_halves)) >> (bits - 1);
        to[field] = static_cast<std::uint8_t>(is_big_endian ? bytes >> 16U : bytes);
        if constexpr (step == 2) {
          to[field_step + field] = static_cast<std::uint8_t>(is_big_endian ? bytes : bytes >> 16U);
        }
      }
    }
  }

  alignas(4) std::uint8_t window_[window];
  std::int16_t blends_[3 * widest];
  /// The window, or a row of the frame that needs no blending.
  const std::uint8_t* line_;
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
