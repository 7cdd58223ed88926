#pragma once

// Depthwise convolution on cores with neither the DSP extension nor Helium. A cell is four unsigned
// bytes, one for each channel, and the weights are widened to words. So a tap of a 3x3 window is
// two loads at constant offsets, a multiplication and an addition.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/strips.hpp"
#include "ingot/detail/kernels/thumb/requantise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

template <bool is_3x3>
class ThumbCells {
 public:
  static std::uint32_t columns_in(const schema::Window& window, std::size_t scratch_words) {
    return scratch_words / window.y().size() - strip_lanes * window.x().size();
  }

  ThumbCells(const Int8Convolution& job, const Strip& strip, Span<std::uint32_t> scratch)
      : requantise_(*job.requantise),
        outputs_(strip.outputs),
        taps_(job.packing.segment_depth()),
        column_bytes_(strip_lanes * job.window.y().size()),
        window_step_(job.window.x().stride() * column_bytes_),
        output_step_(std::size_t{job.window.x().dilation()} * job.output.pixel_stride),
        weights_(scratch.data()),
        cells_(reinterpret_cast<std::uint8_t*>(weights_ + strip_lanes * taps_)) {}

  void take_panel(const std::int32_t* panel, std::uint32_t active) {
    panel_ = panel;
    active_ = active;
    const auto* weights = reinterpret_cast<const std::int8_t*>(panel + 2 * strip_lanes);
    std::copy_n(weights, active * taps_, weights_);
  }

  void fill(Range columns, const std::int8_t* border) const {
    if (!columns.empty()) {
      make_cells({border, 0}, cells_ + columns.begin * column_bytes_, strip_lanes,
                 columns.size() * column_bytes_ / strip_lanes);
    }
  }

  template <std::uint32_t rows>
  INGOT_INLINE void make(Line (&lines)[rows], std::uint32_t top, Range columns) const {
    for (std::uint32_t row = 0; row < rows; ++row) {
      make_cells(lines[row], cells_ + columns.begin * column_bytes_ + strip_lanes * (top + row),
                 column_bytes_, columns.size());
    }
  }

  INGOT_NOINLINE void multiply(std::int8_t* output) const {
    for (std::uint32_t lane = 0; lane < active_; ++lane) {
      const std::uint8_t* window = cells_ + lane;
      const std::uint32_t* weights = weights_ + lane * taps_;
      const std::int32_t* bias = panel_ + lane;
      std::int8_t* to = output + lane;
      for (std::uint32_t left = outputs_; left != 0; --left) {
        const Sum sum = add_window(static_cast<Sum>(*bias), window, weights);
        *to = requantise_boosted(sum << requantise_.boost, bias[strip_lanes], requantise_.offset,
                                 requantise_.shift, requantise_.min, requantise_.max);
        window += window_step_;
        to += output_step_;
      }
    }
  }

 private:
  INGOT_INLINE Sum add_window(Sum sum, const std::uint8_t* window,
                              const std::uint32_t* weights) const {
    if constexpr (is_3x3) {
      INGOT_UNROLL
      for (std::uint32_t tap = 0; tap < 9; ++tap) {
        sum += window[strip_lanes * tap] * weights[tap];
      }
    } else {
      for (const std::uint32_t* end = weights + taps_; weights != end; window += strip_lanes) {
        sum += *window * *weights++;
      }
    }
    return sum;
  }

  INGOT_NOINLINE void make_cells(Line line, std::uint8_t* cell, std::size_t step,
                                 std::uint32_t count) const {
    const std::uint32_t active = is_3x3 ? strip_lanes : active_;
    do {
      INGOT_UNROLL
      for (std::uint32_t lane = 0; lane < strip_lanes; ++lane) {
        if (lane < active) {
          cell[lane] = static_cast<std::uint8_t>(line.pixel[lane] + 128);
        }
      }
      line.pixel += line.step;
      cell += step;
    } while (--count != 0);
  }

  Requantiser requantise_;
  std::uint32_t outputs_;
  std::uint32_t taps_;
  std::uint32_t column_bytes_;
  std::uint32_t window_step_;
  std::size_t output_step_;
  std::uint32_t* weights_;
  std::uint8_t* cells_;
  const std::int32_t* panel_ = nullptr;
  std::uint32_t active_ = 0;
};

}  // namespace cortex_m

template <Variants variants>
INGOT_INLINE void convolve_depthwise(Pruned<catalogue::ThumbInt8, variants> /*family*/,
                                     const Int8Convolution& job, Range rows) {
  cortex_m::convolve_by_strips<catalogue::ThumbInt8, cortex_m::ThumbCells, variants>(job, rows);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
