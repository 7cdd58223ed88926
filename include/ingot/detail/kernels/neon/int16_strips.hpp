#pragma once

// NEON's int16 depthwise convolution of 3x3 and 5x5 windows, at strides 1 and 2. Eight channels go
// along a row, four outputs at a time, which share the loads of their columns. The weights of a 3x3
// window stay in registers.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/int16_depthwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <std::uint32_t size, std::uint32_t stride>
class Int16Strips {
 public:
  static INGOT_NOINLINE void run(const Int16Convolution& job, Range rows) {
    auto* padding = reinterpret_cast<std::int16_t*>(job.scratch.data());
    job.read_border({0, job.input.channels}, padding);
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      const Int16Strips strips(job, y, padding);
      for_each_tap_vector<width>(job.output.channels,
                                 [&](std::size_t first, std::size_t back)
                                     INGOT_LAMBDA { strips.compute(first, back); });
    }
  }

 private:
  using Lanes = FilterLanes;
  static constexpr std::uint32_t width = Lanes::width;
  static constexpr std::uint32_t pixels = 4;
  static constexpr std::uint32_t columns = (pixels - 1) * stride + size;
  /// Of a panel.
  static constexpr std::size_t words = 2 * width + size * size * width / 4;
  static constexpr bool keeps_weights = size == 3;

  INGOT_INLINE Int16Strips(const Int16Convolution& job, std::uint32_t y,
                           const std::int16_t* padding)
      : rounding_(*job.requantise),
        panels_(job.panels),
        padding_(padding),
        output_(job.output.row<std::byte>(y)),
        output_step_(job.output_step()),
        inputs_(job.input.width),
        outputs_(job.output.width),
        pad_(job.window.x().pad()),
        gives_bytes_(job.output.type == Type::Int8) {
    INGOT_UNROLL
    for (std::uint32_t tap = 0; tap < size; ++tap) {
      const std::uint32_t source = position(job.window.y(), y, tap);
      const bool is_inside = source < job.input.height;
      rows_[tap] = is_inside ? job.input.row<std::int16_t>(source) : padding;
      steps_[tap] = is_inside ? 2 * job.input.pixel_stride : 0;
    }
  }

  INGOT_INLINE void compute(std::size_t first, std::size_t back) const {
    const std::int32_t* panel = panels_ + first / width * words;
    const auto* packed = reinterpret_cast<const std::int8_t*>(panel + 2 * width) - back;
    const Lanes::Totals bias = Lanes::load_totals(panel - back);
    const Lanes::Totals multipliers = Lanes::load_totals(panel + width - back);
    const std::size_t channel = first - back;
    Lanes::Values kept[size * size];
    INGOT_UNROLL
    for (std::size_t tap = 0; keeps_weights && tap < size * size; ++tap) {
      kept[tap] = Lanes::load_taps(packed + tap * width);
    }
    const auto weight = [&](std::size_t tap) INGOT_LAMBDA {
      return keeps_weights ? kept[tap] : Lanes::load_taps(packed + tap * width);
    };
    for (std::uint32_t x = 0; x < outputs_; x += pixels) {
      Lanes::Totals sums[pixels];
      INGOT_UNROLL
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        sums[pixel] = bias;
      }
      const std::uint32_t left = x * stride - pad_;
      if (left < inputs_ && left + columns <= inputs_) {
        add_rows<false>(sums, left, channel, weight);
      } else {
        add_rows<true>(sums, left, channel, weight);
      }
      Lanes::Values results[pixels];
      rounding_(sums, multipliers, results);
      store_results<width>(results, outputs_ - x, gives_bytes_, output_ + x * output_step_,
                           output_step_, channel);
    }
  }

  template <bool meets_padding, class Weight>
  INGOT_INLINE void add_rows(Lanes::Totals (&sums)[pixels], std::uint32_t left, std::size_t channel,
                             Weight weight) const {
    const auto add_row = [&](std::size_t row) INGOT_LAMBDA {
      const std::size_t step = steps_[row];
      // It may lie outside the row, so it is no pointer.
      std::uintptr_t address = reinterpret_cast<std::uintptr_t>(rows_[row] + channel) +
                               static_cast<std::size_t>(static_cast<std::int32_t>(left)) * step;
      Lanes::Values inputs[columns][1];
      INGOT_UNROLL
      for (std::uint32_t column = 0; column < columns; ++column) {
        const bool is_padding = meets_padding && left + column >= inputs_;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const auto* inside = reinterpret_cast<const std::int16_t*>(address);
        inputs[column][0] = Lanes::load<width>(is_padding ? padding_ + channel : inside);
        // Compilers would otherwise keep each column's address, in more registers than there are.
        address += step;
        __asm__("" : "+r"(address));
      }
      Lanes::Values taps[size];
      INGOT_UNROLL
      for (std::size_t tap = 0; tap < size; ++tap) {
        taps[tap] = weight(tap * size + row);
      }
      INGOT_UNROLL
      for (std::size_t index = 0; index < size * pixels; ++index) {
        Lanes::add_taps(sums[index % pixels], inputs[index % pixels * stride + index / pixels],
                        taps[index / pixels]);
      }
    };
    if constexpr (keeps_weights) {
      add_row(0);
      add_row(1);
      add_row(2);
    } else {
      for (std::size_t row = 0; row < size; ++row) {
        add_row(row);
      }
    }
  }

  Lanes::Rounding rounding_;
  const std::int32_t* panels_;
  const std::int16_t* padding_;
  /// Under each row of the window. Steps are in bytes, and 0 in a row of padding.
  const std::int16_t* rows_[size];
  std::size_t steps_[size];
  std::byte* output_;
  std::size_t output_step_;
  /// Of a row.
  std::uint32_t inputs_;
  std::uint32_t outputs_;
  std::uint32_t pad_;
  bool gives_bytes_;
};

inline void convolve_depthwise(Int16Family /*family*/, const Int16Convolution& job, Range rows) {
  const Axis& across = job.window.x();
  // A table takes its pixels from several rows, so it wastes none where those are short.
  const bool slides = job.input.type == Type::Int16 && job.input.channels >= FilterLanes::width &&
                      2 * padded_to(job.output.width, 4) <= 3 * job.output.width &&
                      across.size() == job.window.y().size() && across.dilation() == 1 &&
                      across.stride() <= 2;
  if (slides && across.size() == 3) {
    across.stride() == 1 ? Int16Strips<3, 1>::run(job, rows) : Int16Strips<3, 2>::run(job, rows);
  } else if (slides && across.size() == 5) {
    across.stride() == 1 ? Int16Strips<5, 1>::run(job, rows) : Int16Strips<5, 2>::run(job, rows);
  } else {
    convolve_depthwise(AnyInt16(), job, rows);
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
