#pragma once

// The lanes of portable/frame_tiles.hpp for x86 and NEON: sixteen rows at a time.
//
// Blending down treats a row as plain bytes, whatever its format. The sixteen rows are then
// transposed, so that each byte of a row becomes a vector. Blending across thus needs no gathers,
// and the components come apart by themselves. The colours are transposed back, unless the frame is
// to be turned anyway.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/portable/frame_tiles.hpp"
#include "ingot/detail/kernels/simd/frame_colours.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

class SixteenRows : FrameVectors {
 public:
  static constexpr std::uint32_t count = 16;
  static constexpr std::uint32_t window = 480;
  static constexpr std::uint32_t chunk = 16;
  static constexpr std::uint32_t widest = 64;

  /// Until it is transposed, the window has each chunk of a lane among those of the other lanes.
  INGOT_INLINE void blend_down(const RowTaps taps, std::uint32_t bytes, std::uint32_t lane) {
    const auto fill = [&, to = window_ + lane](auto blend) INGOT_LAMBDA {
      for (std::size_t at = 0; at < bytes; at += chunk) {
        to[at] = blend(taps.first + at);
      }
    };
    if (taps.count == 1) {
      return fill([](const std::uint8_t* from) INGOT_LAMBDA { return load(from); });
    }
    if (taps.count == 2 && taps.weights[0] == taps.weights[1]) {
      return fill([&](const std::uint8_t* from)
                      INGOT_LAMBDA { return average(load(from), load(from + taps.row_stride)); });
    }
    with_taps<4>(taps.count, [&](auto constant) INGOT_LAMBDA {
      constexpr std::uint32_t known = constant;
      Weight weights[known + 1];
      INGOT_UNROLL
      for (std::uint32_t tap = 0; tap < known; ++tap) {
        weights[tap] = weight(taps.weights + tap);
      }
      fill([&](const std::uint8_t* from) INGOT_LAMBDA {
        Sums sums = all(blend_one / 2);
        INGOT_UNROLL
        for (std::uint32_t tap = 0; tap < known; ++tap) {
          sums = multiply_add(sums, load(from + tap * taps.row_stride), weights[tap]);
        }
        for (std::uint32_t tap = 0; known == 0 && tap < taps.count; ++tap) {
          sums = multiply_add(sums, load(from + tap * taps.row_stride), weight(taps.weights + tap));
        }
        return narrow<blend_bits>(sums);
      });
    });
  }

  INGOT_NOINLINE void blend_fields(const RowTaps& rows, std::uint32_t words, bool is_big_endian,
                                   std::uint32_t lane) {
    const RowTaps taps = rows;
    for (std::size_t at = 0; at < words; at += chunk) {
      Sums red = all(0);
      Sums green = red;
      Sums blue = red;
      for (std::uint32_t tap = 0; tap < taps.count; ++tap) {
        Bytes even;
        Bytes odd;
        load_pairs(taps.first + tap * taps.row_stride + 2 * at, even, odd);
        const Bytes low = is_big_endian ? odd : even;
        const Bytes high = is_big_endian ? even : odd;
        const Weight by = weight(taps.weights + tap);
        red = multiply_add(red, high >> 3, by);
        green = multiply_add(green, (high & 7) << 3 | low >> 5, by);
        blue = multiply_add(blue, low & 31, by);
      }
      Bytes* const to = window_ + lane + at;
      to[0] = bytes_of_fields<5>(red);
      to[words] = bytes_of_fields<6>(green);
      to[std::size_t{2} * words] = bytes_of_fields<5>(blue);
    }
  }

  static std::uint32_t field_origin(std::uint32_t field, std::uint32_t words) {
    return field * words;
  }
  static constexpr std::uint32_t field_step = 1;

  INGOT_NOINLINE void finish_window(std::uint32_t bytes, std::uint32_t lanes_used) {
    for (Bytes* square = window_; square != window_ + bytes; square += chunk) {
      for (std::uint32_t lane = lanes_used; lane < count; ++lane) {
        square[lane] = square[0];
      }
      transpose(square,
                [square](std::size_t index, Bytes column) INGOT_LAMBDA { square[index] = column; });
    }
  }

  INGOT_NOINLINE void blend_across(const Footprints& table, std::uint32_t columns,
                                   std::uint32_t origin, std::uint32_t step,
                                   std::uint32_t component) {
    with_taps<4>(table.taps, [&](auto constant) INGOT_LAMBDA {
      constexpr std::uint32_t known = constant;
      const std::uint32_t taps = known != 0 ? known : table.taps;
      const std::uint8_t* entry = table.entries;
      for (Sums *blend = blends_[component], *end = blend + columns; blend != end; ++blend) {
        const Bytes* sample = window_ + (origin + Footprints::first_of(entry) * step);
        entry += Footprints::header_bytes;
        Sums sums = all(blend_start);
        INGOT_UNROLL
        for (std::uint32_t tap = 0; tap < known; ++tap) {
          sums = multiply_add(sums, sample[std::size_t{tap} * step], weight(entry + tap));
        }
        for (std::uint32_t tap = known; tap < taps; ++tap) {
          sums = multiply_add(sums, sample[std::size_t{tap} * step], weight(entry + tap));
        }
        entry += taps;
        *blend = sums;
      }
    });
  }

  INGOT_NOINLINE void paint(const Fitting& job, const Canvas& canvas, Range rows, Range columns) {
    const bool has_planes = canvas.plane_stride != 0;
    const std::size_t channel_step = has_planes ? widest : 1;
    const std::size_t pixel_step = has_planes ? 1 : job.channels;
    if (job.channels == 1) {
      mix_grey(job, columns.size());
    } else {
      mix_colours(job, columns.size(), window_ + (canvas.is_reversed ? 2 * channel_step : 0),
                  window_ + channel_step, window_ + (canvas.is_reversed ? 0 : 2 * channel_step),
                  pixel_step);
    }
    Image image = canvas.image;
    for (std::size_t plane = 0; plane < (has_planes ? job.channels : 1); ++plane) {
      image.base = canvas.image.base + plane * canvas.plane_stride;
      if (job.is_transposed) {
        store_as_rows(window_ + plane * widest, image, columns, rows);
      } else {
        store_as_columns(window_ + plane * widest, image, rows, columns);
      }
    }
  }

 private:
  template <int bits>
  INGOT_INLINE static Bytes bytes_of_fields(Sums sums) {
    return narrow<bits - 1>(add(sums, shift_down<bits>(sums)));
  }

  /// Four perfect shuffles. Each half of the result is finished by itself, to spare registers.
  template <class Take>
  INGOT_INLINE static void transpose(const Bytes* square, Take take) {
    Bytes halves[2][8];
    INGOT_UNROLL
    for (std::size_t index = 0; index < 8; ++index) {
      interleave(square[index], square[index + 8], halves[0][index], halves[1][index]);
    }
    INGOT_UNROLL
    for (std::size_t half = 0; half < 2; ++half) {
      Bytes once[8];
      Bytes twice[8];
      shuffle(halves[half], once);
      shuffle(once, twice);
      shuffle(twice, once);
      INGOT_UNROLL
      for (std::size_t index = 0; index < 8; ++index) {
        take(8 * half + index, once[index]);
      }
    }
  }

  INGOT_INLINE static void shuffle(const Bytes* from, Bytes* to) {
    INGOT_UNROLL
    for (std::size_t index = 0; index < 4; ++index) {
      interleave(from[index], from[index + 4], to[2 * index], to[2 * index + 1]);
    }
  }

  void mix_grey(const Fitting& job, std::size_t columns) {
    const FrameColours colours(yuv_factors(job.format));
    const bool has_yuv = is_yuv(job.format.pixels);
    const bool has_rgb = job.components() == 3;
    for (std::size_t x = 0; x < columns; ++x) {
      window_[x] = has_yuv ? colours.grey_of_luma(blends_[0][x])
                   : has_rgb
                       ? FrameColours::grey_of_rgb(blends_[0][x], blends_[1][x], blends_[2][x])
                       : FrameColours::bytes_of_blends(blends_[0][x]);
    }
  }

  void mix_colours(const Fitting& job, std::size_t columns, Bytes* red, Bytes* green, Bytes* blue,
                   std::size_t step) const {
    if (!is_yuv(job.format.pixels)) {
      const std::size_t next = job.components() == 1 ? 0 : 1;
      for (std::size_t x = 0; x < columns; ++x) {
        red[x * step] = FrameColours::bytes_of_blends(blends_[0][x]);
        green[x * step] = FrameColours::bytes_of_blends(blends_[next][x]);
        blue[x * step] = FrameColours::bytes_of_blends(blends_[2 * next][x]);
      }
      return;
    }
    const FrameColours colours(yuv_factors(job.format));
    for (std::size_t x = 0; x < columns; ++x) {
      colours.rgb_of_yuv(blends_[0][x], blends_[1][x], blends_[2][x], red[x * step],
                         green[x * step], blue[x * step]);
    }
  }

  /// Each vector is one channel of some pixels of a row.
  static void store_as_rows(const Bytes* from, const Image& image, Range rows, Range columns) {
    const std::size_t channels = image.pixel_stride;
    for (std::uint32_t y = rows.begin; y < rows.end; ++y, from += channels) {
      std::uint8_t part[3 * count];
      std::uint8_t* const place = image.pixel<std::uint8_t>(y, columns.begin);
      std::uint8_t* const to = columns.size() == count ? place : part;
      channels == 3 ? store_triples(from, to) : store(*from, to);
      if (to == part) {
        std::memcpy(place, part, columns.size() * channels);
      }
    }
  }

  /// Each vector is one byte of every row.
  static void store_as_columns(Bytes* from, const Image& image, Range rows, Range columns) {
    const std::size_t bytes = std::size_t{columns.size()} * image.pixel_stride;
    std::uint8_t unused[3 * widest];
    std::uint8_t* places[count];
    for (std::uint32_t lane = 0; lane < count; ++lane) {
      places[lane] =
          lane < rows.size() ? image.pixel<std::uint8_t>(rows.begin + lane, columns.begin) : unused;
    }
    // The last square may overlap the one before it.
    for (std::size_t next = 0; bytes >= chunk && next < bytes; next += chunk) {
      const std::size_t at = std::min(next, bytes - chunk);
      transpose(from + at,
                [&](std::size_t lane, Bytes row) INGOT_LAMBDA { store(row, places[lane] + at); });
    }
    for (std::size_t at = 0; bytes < chunk && at < bytes; ++at) {
      std::uint8_t column[count];
      store(from[at], column);
      for (std::size_t lane = 0; lane < count; ++lane) {
        places[lane][at] = column[lane];
      }
    }
  }

  /// In the end it holds the colours.
  Bytes window_[window];
  Sums blends_[3][widest];
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
