#pragma once

// Fits a frame whose size no plan foresaw. It makes the tables that a plan would hold on the stack,
// for one block of the output at a time.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ingot/detail/kernels/fit_frame.hpp"
#include "ingot/detail/kernels/portable/fit_sparsely.hpp"

namespace ingot::INGOT_DETAIL {

/// A model's image of bytes, or of floats that are (byte - mean) x scale.
template <class Value>
struct InputImage {
  Value* values;
  std::uint32_t width;
  std::uint32_t height;
  std::uint32_t channels;
  bool has_planes;
  bool is_reversed;
  std::array<float, 3> mean;
  float scale;

  std::uint32_t pixel_stride() const { return has_planes ? 1 : channels; }
  std::size_t plane_stride() const { return has_planes ? std::size_t{width} * height : 0; }
  std::uint32_t planes() const { return has_planes ? channels : 1; }
  Value* pixel(std::uint32_t plane, std::uint32_t y, std::uint32_t x) const {
    return values + plane * plane_stride() + (std::size_t{y} * width + x) * pixel_stride();
  }
};

inline namespace INGOT_ISA {

/// Stores runs of bytes that start with a whole pixel. Its loops have a fixed length, which
/// compilers turn into vectors.
class FloatRuns {
 public:
  FloatRuns(const InputImage<float>& image, std::uint32_t plane) : scale_(image.scale) {
    for (std::size_t index = 0; index < period; ++index) {
      means_[index] = image.mean[image.pixel_stride() == 1 ? plane : index % 3];
    }
  }

  void store(const std::uint8_t* __restrict from, std::size_t count, float* __restrict to) const {
    const float scale = scale_;
    for (; count >= period; count -= period, from += period, to += period) {
      for (std::size_t index = 0; index < period; ++index) {
        to[index] = (static_cast<float>(from[index]) - means_[index]) * scale;
      }
    }
    for (std::size_t index = 0; index < count; ++index) {
      to[index] = (static_cast<float>(from[index]) - means_[index]) * scale;
    }
  }

  static constexpr std::size_t period = FrameLanes::count == 1 ? 3 : 48;

 private:
  float means_[period];
  float scale_;
};

/// The tables of luma and chroma for the leading pixels of a range: as many as it has room for.
class AxisTables {
 public:
  AxisTables(const FrameAxis& axis, Range pixels, bool has_chroma)
      : axis_(axis),
        taps_{axis.taps(pixels, 0), has_chroma ? axis.taps(pixels, 1) : 0},
        most_(room / (Footprints::header_bytes + taps_[0]) / multiple * multiple) {}

  /// Returns the pixels that it has made them for.
  Range make(Range pixels, Footprints* tables) {
    pixels.end = pixels.begin + std::min(pixels.size(), most_);
    for (int table = 0; table < 2 && taps_[table] != 0; ++table) {
      tables[table] = axis_.tabulate(pixels, table, taps_[table], entries_[table]);
    }
    return pixels;
  }

 private:
  static constexpr std::uint32_t multiple = FrameLanes::count;
  static constexpr std::uint32_t room = FrameLanes::count == 1 ? 192 : 2048;
  static_assert(room >= multiple * (Footprints::header_bytes + max_taps));

  const FrameAxis& axis_;
  std::uint32_t taps_[2];
  std::uint32_t most_;
  std::uint8_t entries_[2][room];
};

/// Has `paint(canvas, rows, columns)` fill those pixels. Its canvas starts with them.
template <class Paint>
void paint_block(const InputImage<std::uint8_t>& image, Range rows, Range columns, Paint paint) {
  const Image block{reinterpret_cast<std::byte*>(image.pixel(0, rows.begin, columns.begin)),
                    std::size_t{image.width} * image.pixel_stride(),
                    rows.size(),
                    columns.size(),
                    image.pixel_stride(),
                    image.pixel_stride(),
                    rows.size(),
                    Type::UInt8};
  paint(Canvas{block, image.plane_stride(), image.is_reversed}, rows, columns);
}

template <class Paint>
void paint_block(const InputImage<float>& image, Range rows, Range columns, Paint paint) {
  constexpr std::uint32_t height = FrameLanes::count;
  constexpr std::uint32_t width = height == 1 ? 32 : 192;
  std::uint8_t bytes[3 * height * width];
  const InputImage<std::uint8_t> tile{
      bytes, width, height, image.channels, image.has_planes, image.is_reversed, {}, 1};
  const FloatRuns runs[] = {{image, 0}, {image, 1}, {image, 2}};
  for (std::uint32_t top = rows.begin; top < rows.end; top += height) {
    for (std::uint32_t left = columns.begin; left < columns.end; left += width) {
      const Range down{top, std::min(top + height, rows.end)};
      const Range across{left, std::min(left + width, columns.end)};
      paint_block(tile, {0, down.size()}, {0, across.size()},
                  [&](const Canvas& canvas, Range, Range) { paint(canvas, down, across); });
      for (std::uint32_t plane = 0; plane < image.planes(); ++plane) {
        for (std::uint32_t y = 0; y < down.size(); ++y) {
          runs[plane].store(tile.pixel(plane, y, 0),
                            std::size_t{across.size()} * image.pixel_stride(),
                            image.pixel(plane, top + y, left));
        }
      }
    }
  }
}

/// Makes all but those pixels black.
template <class Value>
void fill_border(const InputImage<Value>& image, Range rows, Range columns) {
  const std::uint32_t step = image.pixel_stride();
  for (std::uint32_t plane = 0; plane < image.planes(); ++plane) {
    Value black[3] = {};
    for (std::uint32_t channel = 0; std::is_same_v<Value, float> && channel < step; ++channel) {
      black[channel] = static_cast<Value>((0 - image.mean[plane + channel]) * image.scale);
    }
    const auto fill = [&](std::uint32_t y, Range pixels) {
      Value* to = image.pixel(plane, y, pixels.begin);
      for (Value* const end = to + std::size_t{pixels.size()} * step; to != end; to += step) {
        step == 1 ? std::copy_n(black, 1, to) : std::copy_n(black, 3, to);
      }
    };
    // The first row that is all black is the pattern for the others.
    const Value* black_row = nullptr;
    for (std::uint32_t y = 0; y < image.height; ++y) {
      if (y >= rows.begin && y < rows.end) {
        fill(y, {0, columns.begin});
        fill(y, {columns.end, image.width});
      } else if (black_row == nullptr) {
        fill(y, {0, image.width});
        black_row = image.pixel(plane, y, 0);
      } else {
        std::copy_n(black_row, std::size_t{image.width} * step, image.pixel(plane, y, 0));
      }
    }
  }
}

template <class Value>
void resample(const FrameFormat& format, const PlaneRows* planes,
              const vision::Placement& placement, const InputImage<Value>& image) {
  const FrameAxes axes(format, placement);
  const bool is_transposed = placement.orientation.transposes;
  const FrameAxis& down = is_transposed ? axes.columns : axes.rows;
  const FrameAxis& across = is_transposed ? axes.rows : axes.columns;
  const Range rows = down.covered(image.height);
  const Range columns = across.covered(image.width);
  fill_border(image, rows, columns);
  if (rows.empty() || columns.empty()) {
    return;
  }
  const Fitting shape{format, {}, {}, is_transposed, image.channels};
  if (!down.fits_tables() || !across.fits_tables()) {
    return paint_block(image, rows, columns, [&](const Canvas& canvas, Range ys, Range xs) {
      fit_sparsely(shape, planes, axes, canvas, ys, xs);
    });
  }

  const bool has_chroma[] = {is_planar(format.pixels), is_yuv(format.pixels)};
  AxisTables row_tables(down, rows, has_chroma[is_transposed ? 1 : 0]);
  AxisTables column_tables(across, columns, has_chroma[is_transposed ? 0 : 1]);
  Footprints by_row[2];
  Footprints by_column[2];
  for (Range strip = columns; strip.begin != columns.end; strip = {strip.end, columns.end}) {
    strip = column_tables.make(strip, by_column);
    for (Range band = rows; band.begin != rows.end; band = {band.end, rows.end}) {
      band = row_tables.make(band, by_row);
      paint_block(image, band, strip, [&](const Canvas& canvas, Range ys, Range xs) {
        Fitting job = shape;
        for (std::size_t table = 0; table < 2; ++table) {
          (is_transposed ? job.columns : job.rows)[table] =
              by_row[table].from(ys.begin - band.begin);
          (is_transposed ? job.rows : job.columns)[table] =
              by_column[table].from(xs.begin - strip.begin);
        }
        fit_frame(job, planes, canvas, {0, ys.size()}, xs.size());
      });
    }
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
