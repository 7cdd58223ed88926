#pragma once

// Dense convolution as GEMMs over runs of pixels. Pixels whose window lies in the image
// are read where they are. The rest are gathered, a block at a time, into the scratch. Bytes and
// planes have their rows widened into the scratch, with their borders, and are read there.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ingot/detail/catalogue/float_methods.hpp"
#include "ingot/detail/kernels/portable/float_conv.hpp"
#include "ingot/detail/kernels/simd/half_gemm.hpp"
#include "ingot/detail/kernels/simd/planes.hpp"

namespace ingot::INGOT_DETAIL {

inline namespace INGOT_ISA {

template <class T>
class TiledConvolution {
 public:
  using Kernel = void (*)(const GemmOf<T>&);

  TiledConvolution(const DenseConvolutionOf<T>& job, std::uint32_t block, T* scratch,
                   Kernel kernel = gemm)
      : job_(job), block_(block), scratch_(scratch), kernel_(kernel) {
    gemm_.weight_stride = job.panels.tile;
    gemm_.activation = job.activation;
    gemm_.pipeline = job.pipeline;
    gemm_.output_stride = job.output.pixel_stride;
    gemm_.residual_stride = job.residual.pixel_stride;
  }

  /// Needs no scratch.
  void pointwise(Range rows) {
    gemm_.depth = job_.panels.depth;
    gemm_.input_stride = job_.input.pixel_stride;
    while (!rows.empty()) {
      const Range run = job_.input.unbroken(unbroken_output(rows));
      const std::size_t pixels = std::size_t{run.size()} * job_.output.width;
      for (std::size_t first = 0; first < pixels;) {
        // A short remainder joins the last block.
        const std::size_t rest = pixels - first;
        const std::size_t count = rest < block_ + block_ / 2 ? rest : block_;
        for (std::uint32_t group = 0; group < job_.groups; ++group) {
          gemm_.input =
              job_.input.template pixel<T>(run.begin, first) + std::size_t{group} * gemm_.depth;
          multiply_group(group, run.begin, first, count);
        }
        first += count;
      }
      rows.begin = run.end;
    }
  }

  /// Needs scratch for the windows of `block` pixels.
  void windowed(Range rows) {
    const Range inside = inside_ = interior(job_.window.x(), job_.input.width, job_.output.width);
    const std::uint32_t segments = job_.panels.depth / segment_depth();
    // A deep sum of halves must be cut at the same places for every pixel.
    const bool is_cut = std::is_same_v<T, Half> && job_.panels.depth > catalogue::deepest_half_sum;
    // A pointwise layer of planes has blocks of many rows.
    const bool is_all_inside = job_.channel_stride != 1 && inside.size() == job_.output.width &&
                               inside.size() >= catalogue::fewest_plane_pixels;
    const bool reads_in_place = (inside.size() >= block_ || is_all_inside) &&
                                segments <= catalogue::max_segments && !is_cut;
    // Whole tiles are read in place, and what is left joins the edge's pixels.
    const std::size_t tile =
        tile_pixels<T>(std::min(job_.panels.tile / FamilyFor<T>::tiles.lanes, max_vectors));
    const std::size_t in_place = inside.size() == job_.output.width || inside.size() < tile
                                     ? inside.size()
                                     : inside.size() / tile * tile;
    while (!rows.empty()) {
      const Range run = unbroken_output(rows);
      std::size_t done = 0;
      for (std::uint32_t y = run.begin; reads_in_place && y < run.end; ++y) {
        const std::size_t first = std::size_t{y - run.begin} * job_.output.width + inside.begin;
        gathered(run.begin, done, first);
        direct(y, inside.begin, in_place);
        done = first + in_place;
      }
      gathered(run.begin, done, std::size_t{run.size()} * job_.output.width);
      rows.begin = run.end;
    }
  }

  /// For one group of interleaved bytes or of planes, in float32 and with no dilation. Needs
  /// scratch for a window's rows.
  void widened(Range rows) {
    const Axis& axis = job_.window.y();
    const bool is_planar = job_.input.type == Type::Float32 && reads_planes(FloatFamily(), job_);
    const std::uint32_t planes = is_planar ? job_.input.channels : 1;
    const std::uint32_t pixel_floats = job_.input.channels / planes;
    const std::size_t row_floats =
        std::size_t{inputs_under(job_.window.x(), job_.output.width)} * pixel_floats;
    std::ptrdiff_t offsets[catalogue::max_segments];
    if (is_planar) {
      kernel_ = [](const Gemm& job) { gemm_planes(FloatFamily(), job); };
    }
    gemm_.input = scratch_;
    gemm_.input_stride = std::size_t{job_.window.x().stride()} * pixel_floats;
    gemm_.offsets = offsets;
    gemm_.segments = axis.size();
    gemm_.depth = is_planar ? planes : job_.window.x().size() * pixel_floats;
    const bool reads_in_place = is_planar && has_narrow_edges(job_);
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      if (reads_in_place) {
        multiply_planes(y, offsets);
        continue;
      }
      for (std::uint32_t tap = 0; tap < axis.size(); ++tap) {
        const std::size_t slot = (y * axis.stride() + tap) % axis.size();
        for (std::uint32_t plane = 0; plane < planes; ++plane) {
          offsets[tap * planes + plane] =
              static_cast<std::ptrdiff_t>((slot * planes + plane) * row_floats);
        }
        if (y == rows.begin || tap + axis.stride() >= axis.size()) {
          widen_row(job_, position(axis, y, tap), {0, job_.output.width}, planes,
                    scratch_ + slot * planes * row_floats);
        }
      }
      multiply_group(0, y, 0, job_.output.width);
    }
    gemm_.offsets = no_offset;
  }

 private:
  Range unbroken_output(Range rows) const {
    return job_.residual.unbroken(job_.output.unbroken(rows));
  }

  /// Copies only what lies beside the padding. The rest is read where it is, so that waiting for it
  /// overlaps the arithmetic.
  void multiply_planes(std::uint32_t y, std::ptrdiff_t* offsets) {
    const std::uint32_t edge = edge_pixels(FloatFamily(), job_);
    const Axis& down = job_.window.y();
    const std::uint32_t width = job_.output.width;
    const std::uint32_t planes = job_.input.channels;
    const auto multiply_copies = [&](Range pixels) {
      const std::size_t floats = inputs_under(job_.window.x(), pixels.size());
      for (std::uint32_t tap = 0, row = 0; tap < down.size(); ++tap) {
        widen_row(job_, position(down, y, tap), pixels, planes, scratch_ + row * floats);
        for (std::uint32_t plane = 0; plane < planes; ++plane, ++row) {
          offsets[row] = static_cast<std::ptrdiff_t>(row * floats);
        }
      }
      gemm_.input = scratch_;
      multiply_group(0, y, pixels.begin, pixels.size());
    };
    if (taps_inside(down, y, job_.input.height).size() != down.size()) {
      multiply_copies({0, width});
      return;
    }
    const Range inside = interior(job_.window.x(), job_.input.width, width);
    const Range middle{inside.begin == 0 ? 0 : edge, inside.end == width ? width : width - edge};
    gemm_.input = job_.input.template pixel<T>(0, position(job_.window.x(), middle.begin));
    for (std::uint32_t tap = 0, row = 0; tap < down.size(); ++tap) {
      const T* first = job_.input.template row<T>(position(down, y, tap));
      for (std::uint32_t plane = 0; plane < planes; ++plane, ++row) {
        offsets[row] = first + plane * job_.channel_stride - job_.input.template row<T>(0);
      }
    }
    multiply_group(0, y, middle.begin, middle.size());
    for (const Range side : {Range{0, middle.begin}, Range{middle.end, width}}) {
      if (!side.empty()) {
        multiply_copies(side);
      }
    }
  }

  /// How many of a window's inputs lie side by side.
  std::uint32_t segment_depth() const {
    if (job_.channel_stride != 1) {
      return 1;
    }
    const std::uint32_t channels = job_.group_channels();
    const bool taps_touch = job_.input.pixel_stride == channels && job_.window.x().dilation() == 1;
    return taps_touch ? channels * job_.window.x().size() : channels;
  }

  /// Takes the pixels that `gemm_` reads through every panel of a group, from weight row `skip`.
  void multiply_group(std::uint32_t group, std::uint32_t y, std::size_t first, std::size_t pixels,
                      std::size_t skip = 0) {
    const std::uint32_t filters = job_.group_filters();
    const std::size_t channel = std::size_t{group} * filters;
    T* output = job_.output.template pixel<T>(y, first) + channel;
    const T* residual =
        job_.residual ? job_.residual.template pixel<T>(y, first) + channel : nullptr;
    std::size_t panel = std::size_t{group} * job_.group_panels();
    gemm_.pixels = pixels;
    for (std::uint32_t filter = 0; filter < filters; filter += job_.panels.tile, ++panel) {
      gemm_.bias = job_.panels.bias(panel);
      gemm_.weights = job_.panels.weights(panel) + skip * job_.panels.tile;
      gemm_.slopes = job_.panels.has_slopes ? job_.panels.slopes(panel) : nullptr;
      gemm_.output = output + filter;
      gemm_.residual = residual == nullptr ? nullptr : residual + filter;
      gemm_.columns = std::min(job_.panels.tile, filters - filter);
      kernel_(gemm_);
    }
  }

  /// Rows of the window that lie in the padding are left out, with their weights.
  void direct(std::uint32_t y, std::uint32_t x, std::size_t pixels) {
    const Axis& axis = job_.window.x();
    const Range taps = taps_inside(job_.window.y(), y, job_.input.height);
    const std::uint32_t depth = segment_depth();
    const std::uint32_t channels = job_.group_channels();
    const auto* origin = job_.input.template pixel<T>(0, position(axis, x));
    std::ptrdiff_t offsets[catalogue::max_segments];
    std::uint32_t segments = 0;
    for (std::uint32_t tap_y = taps.begin; tap_y < taps.end; ++tap_y) {
      for (std::uint32_t tap_x = 0; tap_x < (depth > channels ? 1 : axis.size()); ++tap_x) {
        const T* tap = job_.input.template pixel<T>(position(job_.window.y(), y, tap_y),
                                                    position(axis, x, tap_x));
        for (std::size_t channel = 0; channel < channels; channel += depth) {
          offsets[segments++] = tap + channel * job_.channel_stride - origin;
        }
      }
    }
    gemm_.input_stride = std::size_t{axis.stride()} * job_.input.pixel_stride;
    gemm_.offsets = offsets;
    gemm_.segments = segments;
    gemm_.depth = depth;
    for (std::uint32_t group = 0; group < job_.groups; ++group) {
      gemm_.input = origin + job_.channel_stride * group * channels;
      multiply_group(group, y, x, pixels, std::size_t{taps.begin} * axis.size() * channels);
    }
    gemm_.offsets = no_offset;
  }

  /// Pixels [first, last), counted from the start of row `y`.
  void gathered(std::uint32_t y, std::size_t first, std::size_t last) {
    const std::size_t depth = job_.panels.depth;
    const std::uint32_t row_depth = job_.window.x().size() * job_.group_channels();
    gemm_.input_stride = depth;
    gemm_.segments = 1;
    for (; first < last; first += block_) {
      const std::size_t count = std::min<std::size_t>(block_, last - first);
      const Range taps = rows_to_multiply(y, first, count);
      const std::size_t skip = std::size_t{taps.begin} * row_depth;
      gemm_.input = scratch_ + skip;
      gemm_.depth = taps.size() * row_depth;
      for (std::uint32_t group = 0; group < job_.groups; ++group) {
        auto row = static_cast<std::uint32_t>(y + first / job_.output.width);
        auto x = static_cast<std::uint32_t>(first % job_.output.width);
        for (std::size_t done = 0; done < count; ++row, x = 0) {
          const auto pixels = static_cast<std::uint32_t>(
              std::min<std::size_t>(count - done, job_.output.width - x));
          gather_windows(row, {x, x + pixels}, group, scratch_ + done * depth);
          done += pixels;
        }
        multiply_group(group, y, first, count, skip);
      }
    }
  }

  /// The window's rows, less those in the padding for all of these pixels: with a wide dilation,
  /// many are.
  Range rows_to_multiply(std::uint32_t y, std::size_t first, std::size_t count) const {
    const Axis& axis = job_.window.y();
    if (lanes > 1 && std::is_same_v<T, float> && axis.dilation() > 1) {
      const auto taps_of = [&](std::size_t pixel) {
        return taps_inside(axis, static_cast<std::uint32_t>(y + pixel / job_.output.width),
                           job_.input.height);
      };
      const Range taps{taps_of(first + count - 1).begin, taps_of(first).end};
      if (!taps.empty()) {
        return taps;
      }
    }
    return {0, axis.size()};
  }

  /// Of some pixels of one row.
  void gather_windows(std::uint32_t y, Range pixels, std::uint32_t group, T* to) const {
    const Axis axis = job_.window.x();
    const std::size_t depth = job_.panels.depth;
    const std::size_t channels = job_.group_channels();
    const std::size_t row_floats = axis.size() * channels;
    const std::size_t pixel_stride = job_.input.pixel_stride;
    const std::size_t tap_stride = axis.dilation() * pixel_stride;
    const bool is_one_run = job_.channel_stride == 1 && tap_stride == channels;
    const Range taps_y = taps_inside(job_.window.y(), y, job_.input.height);
    if (taps_y.size() != job_.window.y().size()) {
      std::fill_n(to, pixels.size() * depth, T{});
    }
    // Neighbours that have the same taps in the image are taken together.
    for (std::uint32_t x = pixels.begin, count = 0; x < pixels.end;
         x += count, to += count * depth) {
      const bool is_inside = x >= inside_.begin && x < inside_.end;
      count = is_inside ? std::min(pixels.end, inside_.end) - x : 1;
      const Range taps_x =
          is_inside ? Range{0, axis.size()} : taps_inside(axis, x, job_.input.width);
      if (!is_inside) {
        std::fill_n(to, depth, T{});
      }
      const std::size_t runs = is_one_run && !taps_x.empty() ? 1 : taps_x.size();
      const std::size_t run = is_one_run ? taps_x.size() * channels : channels;
      const std::size_t first = position(axis, x, taps_x.begin) * pixel_stride;
      for (std::uint32_t tap_y = taps_y.begin; tap_y < taps_y.end; ++tap_y) {
        const T* row = job_.input.template row<T>(position(job_.window.y(), y, tap_y)) +
                       job_.channel_stride * group * channels;
        for (std::size_t tap = 0; tap < runs; ++tap) {
          copy_runs(row + first + tap * tap_stride, axis.stride() * pixel_stride, count, run,
                    to + tap_y * row_floats + (taps_x.begin + tap) * channels);
        }
      }
    }
  }

  /// Copies `length` channels to each of so many windows.
  INGOT_INLINE void copy_runs(const T* from, std::size_t step, std::size_t count,
                              std::size_t length, T* to) const {
    constexpr std::size_t width = lanes_of<T>;
    const std::size_t depth = job_.panels.depth;
    const std::size_t channel_stride = job_.channel_stride;
    if (width == 1 || channel_stride != 1 || length < width) {
      for (std::size_t pixel = 0; pixel < count; ++pixel) {
        for (std::size_t index = 0; index < length; ++index) {
          to[pixel * depth + index] = from[pixel * step + index * channel_stride];
        }
      }
      return;
    }
    for (std::size_t index = 0; index < length; index += 2 * width) {
      // The last vectors step back to end with the run.
      const std::size_t first = std::min(index, length - width);
      const std::size_t second = std::min(index + width, length - width);
      for (std::size_t pixel = 0; pixel < count; ++pixel) {
        const VectorOf<T> values[] = {load(from + pixel * step + first),
                                      load(from + pixel * step + second)};
        store(to + pixel * depth + first, values[0]);
        store(to + pixel * depth + second, values[1]);
      }
    }
  }

  const DenseConvolutionOf<T>& job_;
  std::size_t block_;
  T* scratch_;
  /// The outputs of a row whose windows lie in the image.
  Range inside_;
  GemmOf<T> gemm_;
  Kernel kernel_;
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
