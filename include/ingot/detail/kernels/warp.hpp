#pragma once

// Warps a frame into a model's input, by the colour rule of resample.hpp. All builds give the same
// bytes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "ingot/detail/kernels/portable/paint_pixels.hpp"
#include "ingot/detail/kernels/resample.hpp"
#include "ingot/detail/kernels/simd/warp_rows.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

#if defined(INGOT_XSIMD)

/// Does the leading part of `paint_pixels`, and returns how many pixels that was.
inline std::size_t paint_vectors(const Fitting& job, const Canvas canvas,
                                 const std::int16_t* blends, std::size_t pixels, std::uint8_t* to) {
  using Vectors = FrameVectors;
  using Sums = Vectors::Sums;
  constexpr std::size_t count = sizeof(Sums) / sizeof *blends;
  if (job.channels == 1 || job.components() == 1) {
    return 0;
  }
  const FrameColours rule(yuv_factors(job.format));
  const bool has_yuv = is_yuv(job.format.pixels);
  for (std::size_t x = 0; x + count <= pixels; x += count) {
    const auto component = [&](std::size_t index) INGOT_LAMBDA {
      Sums sums;
      std::memcpy(&sums, blends + index * max_warp_line + x, sizeof sums);
      return sums;
    };
    Vectors::Bytes colours[3];
    if (has_yuv) {
      rule.rgb_of_yuv(component(0), component(1), component(2), colours[0], colours[1], colours[2]);
    } else {
      INGOT_UNROLL
      for (std::size_t index = 0; index < 3; ++index) {
        colours[index] = FrameColours::bytes_of_blends(component(index));
      }
    }
    if (canvas.is_reversed) {
      std::swap(colours[0], colours[2]);
    }
    if (canvas.plane_stride == 0) {
      Vectors::store_triples(colours, to + 3 * x);
      continue;
    }
    INGOT_UNROLL
    for (std::size_t index = 0; index < 3; ++index) {
      Vectors::store(colours[index], to + index * canvas.plane_stride + x);
    }
  }
  return pixels / count * count;
}

#else

inline std::size_t paint_vectors(const Fitting& /*job*/, const Canvas& /*canvas*/,
                                 const std::int16_t* /*blends*/, std::size_t /*pixels*/,
                                 std::uint8_t* /*to*/) {
  return 0;
}

#endif

inline void warp_block(const WarpRows& warp, const Fitting& job, const Canvas& canvas, Range rows,
                       Range columns) {
  std::int16_t blends[3 * max_warp_line];
  for (std::uint32_t y = 0; y < rows.size(); ++y) {
    for (std::uint32_t x = 0; x < columns.size(); x += max_warp_line) {
      const std::uint32_t count = std::min(columns.size() - x, max_warp_line);
      warp.blend(rows.begin + y, columns.begin + x, count, blends);
      auto* const to = canvas.image.pixel<std::uint8_t>(y, x);
      if (const std::size_t done = paint_vectors(job, canvas, blends, count, to); done < count) {
        paint_pixels<max_warp_line>(job, canvas, blends + done, count - done,
                                    to + done * canvas.image.pixel_stride);
      }
    }
  }
}

template <class Value>
void warp(const FrameFormat& format, const Planes& planes, const WarpMap& map,
          const InputImage<Value>& image) {
  const Fitting job{format, {}, {}, false, image.channels};
  const WarpRows warp(format, planes, map, job.components());
  paint_block(image, {0, image.height}, {0, image.width},
              [&](const Canvas& canvas, Range rows, Range columns) {
                warp_block(warp, job, canvas, rows, columns);
              });
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
