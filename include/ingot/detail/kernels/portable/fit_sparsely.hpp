#pragma once

// Fits a frame pixel by pixel, by the rule of `Fitting`, where tables cannot: when it shrinks very
// much, or is very large.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/fitting.hpp"
#include "ingot/detail/kernels/portable/paint_pixels.hpp"

namespace ingot::INGOT_DETAIL {

/// The samples of a footprint that have any weight.
class SparseTaps {
 public:
  explicit SparseTaps(const Footprint& footprint) {
    const Range samples = footprint.samples();
    for (std::uint32_t sample = samples.begin; sample < samples.end; ++sample) {
      if (const int weight = footprint.weight(sample); weight != 0) {
        samples_[count_] = sample;
        weights_[count_++] = static_cast<std::uint8_t>(weight);
      }
    }
  }

  template <class Read>
  std::uint32_t sum(Read read) const {
    std::uint32_t total = 0;
    for (std::size_t tap = 0; tap < count_; ++tap) {
      total += read(std::size_t{samples_[tap]}) * weights_[tap];
    }
    return total;
  }

 private:
  std::uint32_t samples_[blend_one];
  std::uint8_t weights_[blend_one];
  std::size_t count_ = 0;
};

/// One component under the pixel that has those places along the frame's axes.
INGOT_NOINLINE inline int blend_sparsely(const Fitting& job, const PlaneRows* planes,
                                         const FrameAxes& axes, std::uint32_t row,
                                         std::uint32_t column, std::uint32_t index) {
  const PixelFormat format = job.format.pixels;
  const Component component = layout_of(format).components[index];
  const PlaneRows& plane = planes[component.plane];
  const SparseTaps rows(axes.rows.footprint(row, component.plane == 0 ? 0 : 1));
  const SparseTaps columns(axes.columns.footprint(column, static_cast<int>(job.table_of(index))));
  const std::uint32_t sum = columns.sum([&](std::size_t x) {
    const std::uint32_t down = rows.sum([&](std::size_t y) -> std::uint32_t {
      const std::uint8_t* at =
          plane.bytes + y * plane.row_stride + x * component.step + component.offset;
      if (!is_rgb565(format)) {
        return *at;
      }
      const std::uint32_t both =
          format == PixelFormat::rgb565be ? at[0] << 8U | at[1] : at[1] << 8U | at[0];
      return index == 0 ? both >> 11U : index == 1 ? both >> 5U & 63U : both & 31U;
    });
    return !is_rgb565(format) ? (down + blend_one / 2) >> blend_bits
           : index == 1       ? byte_of_fields<6>(down)
                              : byte_of_fields<5>(down);
  });
  return blend_start + static_cast<int>(sum);
}

/// The canvas starts at pixel (`columns.begin`, `rows.begin`) of the output.
inline void fit_sparsely(const Fitting& job, const PlaneRows* planes, const FrameAxes& axes,
                         const Canvas& canvas, Range rows, Range columns) {
  for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
    for (std::uint32_t x = columns.begin; x < columns.end; ++x) {
      std::int16_t blends[3];
      for (std::uint32_t index = 0; index < job.components(); ++index) {
        blends[index] = static_cast<std::int16_t>(blend_sparsely(
            job, planes, axes, job.is_transposed ? x : y, job.is_transposed ? y : x, index));
      }
      paint_pixels<1>(job, canvas, blends, 1,
                      canvas.image.pixel<std::uint8_t>(y - rows.begin, x - columns.begin));
    }
  }
}

}  // namespace ingot::INGOT_DETAIL
