#pragma once

// Depthwise convolution. A tile is a few pixels of one row by one vector of channels. It holds its
// sums, one row of the filter and one input in registers, so each input is loaded once per row.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/depthwise_3x3.hpp"

namespace ingot::INGOT_DETAIL {

inline namespace INGOT_ISA {

/// The rows of a window whose addresses are kept on the stack. Any more are found as they are used.
inline constexpr std::uint32_t max_depthwise_rows = lanes == 1 ? 16 : 64;

/// One output row, with the rows of its window that lie in the image.
template <class T>
struct DepthwiseRow {
  const ConvolutionOf<T>& job;
  const T* inputs[max_depthwise_rows];
  std::uint32_t input_count;
  /// Elements of each panel's weights that belong to rows in the padding above.
  std::size_t skipped_weights;
  const T* residual;
  T* output;
  /// The image's row that `inputs[0]` is.
  std::uint32_t first_input;
};

/// `size` and `stride` are the window's along x, or 0 for any. At an `edge`, columns may lie in
/// the padding and pixels past the row's end.
template <class T, std::size_t size, std::size_t stride, bool edge>
struct DepthwiseTile {
  using Vector = VectorOf<T>;
  static constexpr std::size_t pixels = lanes == 1 || size == 0 ? 4 : (stride == 1 ? 8 : 5);
  using Sums = Vector[pixels][1];

  template <class Lanes>
  static INGOT_INLINE void add_row(Sums& sums, const ConvolutionOf<T>& job, const T* row,
                                   std::uint32_t first_column, const T* weights, Lanes used) {
    const std::size_t pixel_stride = job.input.pixel_stride;
    if constexpr (size == 0) {
      const Axis& axis = job.window.x();
      for (std::uint32_t tap = 0; tap < axis.size(); ++tap) {
        const Vector weight = load(weights + std::size_t{tap} * lanes_of<T>);
        INGOT_UNROLL
        for (std::uint32_t pixel = 0; pixel < pixels; ++pixel) {
          const std::uint32_t x = first_column + pixel * axis.stride() + tap * axis.dilation();
          if (!edge || x < job.input.width) {
            sums[pixel][0] =
                multiply_add(load(row + x * pixel_stride, used), weight, sums[pixel][0]);
          }
        }
      }
    } else {
      Vector filter[size];
      INGOT_UNROLL
      for (std::size_t tap = 0; tap < size; ++tap) {
        filter[tap] = load(weights + tap * lanes_of<T>);
      }
      const T* first = edge ? row : row + first_column * pixel_stride;
      INGOT_UNROLL
      for (std::uint32_t column = 0; column < (pixels - 1) * stride + size; ++column) {
        const std::uint32_t x = edge ? first_column + column : column;
        if (edge && x >= job.input.width) {
          continue;
        }
        const Vector value = load(first + x * pixel_stride, used);
        INGOT_UNROLL
        for (std::size_t tap = 0; tap < size; ++tap) {
          if (column >= tap && (column - tap) % stride == 0 && (column - tap) / stride < pixels) {
            Vector& sum = sums[(column - tap) / stride][0];
            sum = multiply_add(value, filter[tap], sum);
          }
        }
      }
    }
  }

  template <class Lanes>
  static INGOT_INLINE void vector(const DepthwiseRow<T>& row, std::uint32_t x, std::size_t channel,
                                  const T* panel, Lanes used) {
    const ConvolutionOf<T>& job = row.job;
    Sums sums;
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      sums[pixel][0] = load(panel);
    }
    const std::uint32_t first_column = position(job.window.x(), x);
    const T* weights = panel + lanes_of<T> + row.skipped_weights;
    for (std::uint32_t input = 0; input < row.input_count; ++input) {
      const T* from =
          size != 0 || input < max_depthwise_rows
              ? row.inputs[input]
              : job.input.template row<T>(row.first_input + input * job.window.y().dilation());
      add_row(sums, job, from + channel, first_column, weights, used);
      weights += (size == 0 ? job.window.x().size() : size) * lanes_of<T>;
    }
    const std::size_t count = edge ? job.output.width - x : pixels;
    if (row.residual != nullptr) {
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        if (pixel < count) {
          sums[pixel][0] +=
              load(row.residual + (x + pixel) * job.residual.pixel_stride + channel, used);
        }
      }
    }
    activate_tile(sums, job.activation, panel + std::size_t{job.panels.depth + 1} * lanes_of<T>);
    const std::size_t output_stride = job.output.pixel_stride;
    T* output = row.output + x * output_stride + channel;
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      if (pixel < count) {
        store(output + pixel * output_stride, sums[pixel][0], used);
      }
    }
  }

  static INGOT_NOINLINE void run(const DepthwiseRow<T>& row, std::uint32_t x) {
    const T* panel = row.job.panels.data;
    const std::size_t panel_floats = std::size_t{row.job.panels.rows()} * lanes_of<T>;
    for_each_vector<lanes_of<T>>(row.job.output.channels,
                                 [&](std::size_t channel, auto used) INGOT_LAMBDA {
                                   vector(row, x, channel, panel, used);
                                   panel += panel_floats;
                                 });
  }
};

template <std::size_t size, std::size_t stride, class T>
void depthwise_rows(const ConvolutionOf<T>& job, Range rows) {
  constexpr std::uint32_t pixels = DepthwiseTile<T, size, stride, false>::pixels;
  const Range inside = interior(job.window.x(), job.input.width, job.output.width);
  DepthwiseRow<T> row{job};
  for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
    const Range taps = taps_inside(job.window.y(), y, job.input.height);
    row.first_input = position(job.window.y(), y, taps.begin);
    const std::uint32_t kept = std::min(taps.end, taps.begin + max_depthwise_rows);
    for (std::uint32_t tap = taps.begin; tap < kept; ++tap) {
      row.inputs[tap - taps.begin] = job.input.template row<T>(position(job.window.y(), y, tap));
    }
    row.input_count = taps.size();
    row.skipped_weights = std::size_t{taps.begin} * job.window.x().size() * lanes_of<T>;
    row.residual = job.residual.template row<T>(y);
    row.output = job.output.template row<T>(y);
    for (std::uint32_t x = 0; x < job.output.width; x += pixels) {
      if (x >= inside.begin && x + pixels <= inside.end) {
        DepthwiseTile<T, size, stride, false>::run(row, x);
      } else {
        DepthwiseTile<T, size, stride, true>::run(row, x);
      }
    }
  }
}

/// Whether the columns that are a dilation apart make images of their own, wide enough for a tile.
inline bool splits_into_phases(const Axis& axis, std::uint32_t inputs, std::uint32_t outputs) {
  return axis.dilation() > 1 && axis.stride() == 1 && axis.pad() % axis.dilation() == 0 &&
         std::min(inputs, outputs) / axis.dilation() >= 6;
}

/// The undilated convolution of those columns, from column `phase` on.
template <class T>
ConvolutionOf<T> phase_of(ConvolutionOf<T> job, std::uint32_t phase) {
  const Axis axis = job.window.x();
  for (Image* image : {&job.input, &job.output, &job.residual}) {
    if (*image) {
      image->base += std::size_t{phase} * image->pixel_stride * sizeof(T);
      image->width = divide_up(image->width - phase, axis.dilation());
      image->pixel_stride *= axis.dilation();
    }
  }
  job.window = {job.window.y(), {axis.size(), 1, 1, axis.pad() / axis.dilation()}};
  return job;
}

/// Panels must be one vector wide. A family may have an overload of its own, and pass on to this
/// one what that does not take.
template <Variants variants = every_variant, class T>
void depthwise(AnyFamily /*family*/, const ConvolutionOf<T>& job, Range rows) {
  const Axis& axis = job.window.x();
  const auto is = [&](std::uint32_t size, std::uint32_t stride) {
    return axis.size() == size && axis.stride() == stride && axis.dilation() == 1 &&
           job.window.y().size() <= max_depthwise_rows;
  };
  if (chooses<variants, variant::window_3x3, variant::any_window>(
          fits_strips(job.window, job.input, job.output))) {
    depthwise_3x3(job, rows);
  } else if (lanes > 1 && splits_into_phases(axis, job.input.width, job.output.width)) {
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::uint32_t phase = 0; phase < axis.dilation(); ++phase) {
        depthwise(AnyFamily(), phase_of(job, phase), {y, y + 1});
      }
    }
  } else if (lanes > 1 && is(3, 1)) {
    depthwise_rows<3, 1>(job, rows);
  } else if (chooses<variants, variant::window_5x5>(is(5, 2))) {
    depthwise_rows<5, 2>(job, rows);
  } else if (chooses<variants, variant::window_5x5>(is(5, 1))) {
    depthwise_rows<5, 1>(job, rows);
  } else if (lanes > 1 && is(7, 1)) {
    depthwise_rows<7, 1>(job, rows);
  } else {
    depthwise_rows<0, 0>(job, rows);
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
