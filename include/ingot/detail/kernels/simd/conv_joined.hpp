#pragma once

// A convolution of few filters may give several neighbouring outputs as one pixel, from one wider
// window. Each output then has zero weights for the columns beyond its own window, and zero times a
// NaN or an infinity is NaN. Here the pixels that met one are computed again without those columns.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/portable/float_filters.hpp"
#include "ingot/detail/kernels/simd/math.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

class JoinedConvolution {
 public:
  JoinedConvolution(const Convolution& job, std::uint32_t joined)
      : job_(job),
        filters_(job.output.channels / joined),
        shift_(job.window.x().stride() / joined),
        size_(job.window.x().size() - (joined - 1) * shift_) {}

  INGOT_NOINLINE void mend(Range rows) const {
    if (has_finite_sum(rows_under(job_.window.y(), rows, job_.input.height))) {
      return;
    }
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::uint32_t x = 0; x < job_.output.width; ++x) {
        if (!has_finite_window(y, x)) {
          for (std::uint32_t filter = 0; filter < job_.output.channels; ++filter) {
            convolve_pixel(y, x, filter);
          }
        }
      }
    }
  }

 private:
  /// False too if it overflows, so it only says where not to look.
  bool has_finite_sum(Range rows) const {
    const Image& input = job_.input;
    const bool is_dense = input.pixel_stride == input.channels;
    const std::size_t run = std::size_t{input.channels} * (is_dense ? input.width : 1);
    Floats total(0.0F);
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::uint32_t x = 0; x < (is_dense ? 1 : input.width); ++x) {
        const float* from = input.pixel<float>(y, x);
        std::size_t at = 0;
        for (; at + std::size_t{4} * lanes <= run; at += std::size_t{4} * lanes) {
          const float* next = from + at + std::size_t{2} * lanes;
          total += (load(from + at) + load(from + at + lanes)) + (load(next) + load(next + lanes));
        }
        for_each_vector(run - at, [&](std::size_t index, auto used)
                                      INGOT_LAMBDA { total += load(from + at + index, used); });
      }
    }
    return is_finite(total_of(total));
  }

  /// Calls `visit(pixel, tap)` for those of the window's `columns` that lie in the image.
  template <class Visit>
  void for_each_tap(std::uint32_t y, std::uint32_t x, Range columns, Visit visit) const {
    const Range down = taps_inside(job_.window.y(), y, job_.input.height);
    for (std::uint32_t row = down.begin; row < down.end; ++row) {
      for (std::uint32_t column = columns.begin; column < columns.end; ++column) {
        const std::uint32_t from = position(job_.window.x(), x, column);
        if (from < job_.input.width) {
          visit(job_.input.pixel<float>(position(job_.window.y(), y, row), from),
                std::size_t{row} * job_.window.x().size() + column);
        }
      }
    }
  }

  bool has_finite_window(std::uint32_t y, std::uint32_t x) const {
    bool are_finite = true;
    for_each_tap(y, x, {0, job_.window.x().size()}, [&](const float* pixel, std::size_t /*tap*/) {
      for (std::uint32_t channel = 0; are_finite && channel < job_.input.channels; ++channel) {
        are_finite = is_finite(pixel[channel]);
      }
    });
    return are_finite;
  }

  void convolve_pixel(std::uint32_t y, std::uint32_t x, std::uint32_t filter) const {
    const std::size_t tile = job_.panels.tile;
    const std::size_t panel = filter / tile;
    const std::size_t channels = job_.input.channels;
    const float* weights = job_.panels.weights(panel) + filter % tile;
    const std::uint32_t first = filter / filters_ * shift_;
    float sum = job_.panels.bias(panel)[filter % tile];
    for_each_tap(y, x, {first, first + size_}, [&](const float* pixel, std::size_t tap) {
      for (std::size_t channel = 0; channel < channels; ++channel) {
        sum += pixel[channel] * weights[(tap * channels + channel) * tile];
      }
    });
    sum += job_.residual ? job_.residual.pixel<float>(y, x)[filter] : 0;
    job_.output.pixel<float>(y, x)[filter] =
        activate(sum, job_.activation, job_.panels.slopes(panel), filter % tile);
  }

  const Convolution& job_;
  /// Of one output: its filters, how far its window lies after the last one's, and its columns.
  std::uint32_t filters_;
  std::uint32_t shift_;
  std::uint32_t size_;
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
