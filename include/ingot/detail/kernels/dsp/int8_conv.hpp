#pragma once

// Convolution with the DSP extension: four pixels' patches are widened once, into scratch, and
// taken through every filter. Pixels that are left over, and dense layers, go one at a time.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/dsp/instructions.hpp"
#include "ingot/detail/kernels/dsp/int8_gemm.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// Widens so many bytes of each pixel to pairs, which it interleaves. Returns their end.
template <std::uint32_t pixels, bool is_unsigned>
INGOT_NOINLINE std::uint32_t* widen(const std::int8_t* const* sources, std::uint32_t length,
                                    std::uint32_t* to) {
  constexpr std::uint32_t flip = is_unsigned ? 0x80808080 : 0;
  const std::int8_t* from[pixels];
  INGOT_UNROLL
  for (std::uint32_t pixel = 0; pixel < pixels; ++pixel) {
    from[pixel] = sources[pixel];
  }
  for (const std::uint32_t* end = to + length / 4 * 2 * pixels; to != end; to += 2 * pixels) {
    INGOT_UNROLL
    for (std::uint32_t pixel = 0; pixel < pixels; ++pixel) {
      const std::uint32_t word = load_word(from[pixel]) ^ flip;
      from[pixel] += 4;
      to[pixel] = low_halves(even_bytes(word), odd_bytes(word));
      to[pixels + pixel] = high_halves(even_bytes(word), odd_bytes(word));
    }
  }
  if ((length & 2U) != 0) {
    INGOT_UNROLL
    for (const std::int8_t*& pixel : from) {
      const std::uint32_t word = load_word<std::uint16_t>(pixel) ^ (flip & 0xFFFFU);
      *to++ = even_bytes(word | word << 8U);
      pixel += 2;
    }
  }
  if ((length & 1U) != 0) {
    // The pair's other half meets a weight of zero.
    INGOT_UNROLL
    for (const std::int8_t* pixel : from) {
      *to++ = is_unsigned ? static_cast<std::uint8_t>(*pixel) - 128 : *pixel;
    }
  }
  return to;
}

/// One group of a convolution.
class DspGroup {
 public:
  using Family = catalogue::DspInt8;

  DspGroup(const Int8Convolution& job, std::uint32_t group)
      : job_(job),
        group_(group),
        window_rows_(job, group),
        patches_(job.scratch_as<std::uint32_t>().data()),
        pairs_(job.packing.segments() * job.packing.segment_depth() / 2),
        is_pointwise_(job.is_pointwise),
        takes_four_(job.scratch.size() >=
                    Family::conv_scratch(job.packing, Family::pixels, job.is_pointwise)) {
    gemm_.panels = group == 0 ? job.panels : job.panel(group * job.group_panels()).bias;
    gemm_.patches = patches_;
    gemm_.boost = keeps_sums;
    if (job.requantise != nullptr) {
      const Requantiser requantise(*job.requantise);
      gemm_.offset = requantise.offset;
      gemm_.shift = requantise.shift;
      gemm_.boost = static_cast<std::uint32_t>(requantise.boost);
    }
  }

  /// Computes the leading rows that lie evenly, and returns the first that is left.
  std::uint32_t run(Range rows) {
    rows = job_.output.unbroken(is_pointwise_ ? job_.input.unbroken(rows) : rows);
    const Results results(job_, group_, rows.begin);
    const std::uint32_t count = rows.size() * job_.output.width;
    gemm_.output = results.first;
    gemm_.output_step = results.step;
    gemm_.output_end = results.first + results.bytes;
    y_ = rows.begin;
    x_ = 0;
    next_pixel_ = is_pointwise_ ? window_rows_.row(y_, 0) : nullptr;
    const std::uint32_t fours = takes_four_ ? count / Family::pixels : 0;
    run_blocks<Family::pixels>(fours);
    run_blocks<1>(count - fours * Family::pixels);
    if (job_.requantise != nullptr && is_narrow(Requantiser(*job_.requantise))) {
      narrow(Requantiser(*job_.requantise), results.first, results.bytes, count, results.step);
    }
    return rows.end;
  }

 private:
  template <std::uint32_t pixels>
  void run_blocks(std::uint32_t blocks) {
    const auto widen_row = job_.sign_flip() == 0 ? widen<pixels, false> : widen<pixels, true>;
    gemm_.patches_end = patches_ + pixels * pairs_;
    for (; blocks != 0; --blocks) {
      if (is_pointwise_) {
        const std::int8_t* sources[pixels];
        spread(next_pixel_, job_.input.pixel_stride, sources);
        widen_row(sources, window_rows_.length(), patches_);
        next_pixel_ += pixels * job_.input.pixel_stride;
      } else {
        gather<pixels>(widen_row);
      }
      pixels == 1 ? multiply_one(&gemm_) : multiply_four(&gemm_);
      gemm_.output += pixels * gemm_.output_step;
      gemm_.output_end += pixels * gemm_.output_step;
    }
  }

  template <std::uint32_t pixels>
  static INGOT_INLINE void spread(const std::int8_t* first, std::size_t step,
                                  const std::int8_t* (&sources)[pixels]) {
    INGOT_UNROLL
    for (std::uint32_t pixel = 0; pixel < pixels; ++pixel) {
      sources[pixel] = first + pixel * step;
    }
  }

  template <std::uint32_t pixels, class Widen>
  void gather(Widen widen_row) {
    const Range unbroken = window_rows_.unbroken();
    const bool is_even = x_ >= unbroken.begin && x_ + pixels <= unbroken.end;
    std::uint32_t* to = patches_;
    for (std::uint32_t tap = 0; tap < job_.window.y().size(); ++tap) {
      const std::int8_t* sources[pixels];
      const std::int8_t* row = window_rows_.row(y_, tap);
      if (is_even && row != nullptr) {
        spread(window_rows_.find(row, x_), window_rows_.step(), sources);
      } else {
        find_each(row, tap, sources);
      }
      to = widen_row(sources, window_rows_.length(), to);
    }
    for (x_ += pixels; x_ >= job_.output.width; x_ -= job_.output.width) {
      ++y_;
    }
  }

  /// For pixels that meet the padding, or run on to the next row.
  INGOT_NOINLINE void find_each(const std::int8_t* row, std::uint32_t tap,
                                Span<const std::int8_t*> sources) const {
    const Range unbroken = window_rows_.unbroken();
    auto* spare = reinterpret_cast<std::int8_t*>(patches_ + sources.size() * pairs_);
    std::uint32_t y = y_;
    std::uint32_t x = x_;
    for (const std::int8_t*& source : sources) {
      if (x == job_.output.width) {
        x = 0;
        row = window_rows_.row(++y, tap);
      }
      if (row != nullptr && x >= unbroken.begin && x < unbroken.end) {
        source = window_rows_.find(row, x);
      } else {
        window_rows_.assemble(row, x, spare);
        source = spare;
        spare += window_rows_.length();
      }
      ++x;
    }
  }

  const Int8Convolution& job_;
  std::uint32_t group_;
  WindowRows window_rows_;
  std::uint32_t* patches_;
  std::uint32_t pairs_;
  bool is_pointwise_;
  bool takes_four_;
  PairGemm gemm_{};
  /// The next output, and for a pointwise convolution its input.
  std::uint32_t y_ = 0;
  std::uint32_t x_ = 0;
  const std::int8_t* next_pixel_ = nullptr;
};

}  // namespace cortex_m

INGOT_NOINLINE inline void convolve(catalogue::DspInt8 /*family*/, const Int8Convolution& job,
                                    Range rows) {
  for (std::uint32_t index = 0; index < job.groups; ++index) {
    cortex_m::DspGroup group(job, index);
    for (std::uint32_t y = rows.begin; y < rows.end;) {
      y = group.run({y, rows.end});
    }
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
