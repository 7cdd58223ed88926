#pragma once

// Convolution with the DSP extension: four pixels' patches are widened once, into scratch, and
// taken through every filter. Pixels that are left over go one at a time. Dense layers and most 3x3
// windows have kernels of their own.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/dsp/instructions.hpp"
#include "ingot/detail/kernels/dsp/int8_dense.hpp"
#include "ingot/detail/kernels/dsp/int8_gemm.hpp"
#include "ingot/detail/kernels/dsp/int8_widen.hpp"
#include "ingot/detail/kernels/dsp/int8_winograd.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// One group of a convolution.
class DspGroup {
 public:
  using Family = catalogue::DspInt8;

  INGOT_INLINE DspGroup(const Int8Convolution& job, std::uint32_t group)
      : job_(job),
        group_(group),
        channels_(job.group_channels()),
        patches_(job.scratch_as<std::uint32_t>().data()),
        pairs_(job.packing.segments() * job.packing.segment_depth() / 2),
        is_dense_(job.window.x().size() == 1 ||
                  (job.window.x().dilation() == 1 && job.input.pixel_stride == channels_)),
        takes_four_(!job.has_paired_bias &&
                    job.scratch.size() >=
                        Family::conv_scratch(job.packing, Family::pixels, job.is_pointwise)),
        interior_(interior(job.window.x(), job.input.width, job.output.width)) {
    const Image& input = job.input;
    const schema::Window& window = job.window;
    const std::uint32_t length = window.x().size() * channels_;
    const std::size_t ring_bytes = input.rows_held * input.row_stride;
    in_place_ = {nullptr,
                 job.sign_flip() * 0x01010101U,
                 std::size_t{window.x().stride()} * input.pixel_stride,
                 length,
                 window.y().size(),
                 input.slot(window.y().dilation()) * input.row_stride,
                 reinterpret_cast<const std::int8_t*>(input.base + ring_bytes),
                 ring_bytes};
    gathered_ = in_place_;
    gathered_.patch_step = length;
    gathered_.ring_bytes = 0;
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
  template <Variants variants>
  std::uint32_t run(Range rows) {
    rows = job_.output.unbroken(job_.is_pointwise ? job_.input.unbroken(rows) : rows);
    const Results results(job_, group_, rows.begin);
    gemm_.output = results.first;
    gemm_.output_step = results.step;
    const std::uint32_t width = job_.output.width;
    for (std::uint32_t done = 0, count = rows.size() * width; done != count;) {
      const std::uint32_t y = rows.begin + done / width;
      const std::uint32_t x = done % width;
      const std::uint32_t block =
          chooses<variants, variant::several_pixels>(takes_four_ && count - done >= Family::pixels)
              ? Family::pixels
              : 1;
      const std::uint32_t inside = chooses<variants, variant::windowed>(!job_.is_pointwise)
                                       ? inside_from(y, x)
                                       : count - done;
      const bool gathers = chooses<variants, variant::windowed>(inside < block || !is_dense_);
      const std::uint32_t blocks = gathers || block == 1 ? 1 : inside / block;
      Widening& widening = gathers ? gathered_ : in_place_;
      if (gathers) {
        gather(y, x, block, inside < block);
      } else {
        in_place_.next = pixel(position(job_.window.y(), y), position(job_.window.x(), x));
      }
      gemm_.patches_end = patches_ + block * pairs_;
      gemm_.output_end = gemm_.output + results.bytes;
      if (block == 1) {
        widen_one(widening, patches_);
        chooses<variants, variant::dense, variant::one_pixel>(job_.has_paired_bias)
            ? multiply_dense(&gemm_)
            : multiply_one(&gemm_);
      } else {
        multiply_fours(&gemm_, &widening, widen_four, blocks);
      }
      done += blocks * block;
      gemm_.output += blocks * block * results.step;
    }
    return rows.end;
  }

 private:
  /// How many outputs of a row, from that one on, meet no padding.
  INGOT_INLINE std::uint32_t inside_from(std::uint32_t y, std::uint32_t x) const {
    const Axis& down = job_.window.y();
    const bool is_inside = position(down, y) < job_.input.height &&
                           position(down, y, down.size() - 1) < job_.input.height;
    return is_inside && x >= interior_.begin && x < interior_.end ? interior_.end - x : 0;
  }

  INGOT_NOINLINE const std::int8_t* pixel(std::uint32_t y, std::uint32_t x) const {
    return job_.input.pixel<std::int8_t>(y, x) + group_ * channels_;
  }

  /// Copies patches to the end of the scratch, as [row][patch]. The scratch has a row to spare, so
  /// widening never overtakes them.
  INGOT_NOINLINE void gather(std::uint32_t y, std::uint32_t x, std::uint32_t patches,
                             bool meets_padding) {
    const std::uint32_t row_step = patches * gathered_.length;
    auto* const end = reinterpret_cast<std::int8_t*>(patches_ + patches * pairs_) + row_step;
    std::int8_t* const first = end - gathered_.rows * row_step;
    gathered_.next = first;
    gathered_.row_step = row_step;
    if (meets_padding) {
      fill_with_border(first, end);
    }
    for (std::int8_t* to = first; to != first + row_step; to += gathered_.length) {
      copy_inside(y, x, to);
      if (++x == job_.output.width) {
        x = 0;
        ++y;
      }
    }
  }

  INGOT_INLINE void fill_with_border(std::int8_t* to, const std::int8_t* end) const {
    const std::size_t step = job_.border_step;
    const std::int8_t* const border = job_.border + group_ * channels_ * step;
    // Once the pattern is a word long, the rest repeats it.
    const std::ptrdiff_t period = step == 0 ? 4 : padded_to(4, channels_);
    const std::int8_t* const seeded = to + std::min(period, end - to);
    for (std::uint32_t channel = 0; to != seeded; ++to) {
      *to = static_cast<std::int8_t>(load_word<std::uint8_t>(border + channel * step) ^
                                     gathered_.flip);
      channel = channel + 1 == channels_ ? 0 : channel + 1;
    }
    for (const std::int8_t* const last = to + (end - to) / 4 * 4; to != last; to += 4) {
      std::memcpy(to, to - period, 4);
    }
    for (; to != end; ++to) {
      *to = *(to - period);
    }
  }

  /// Copies the taps of one patch that lie in the image.
  INGOT_NOINLINE void copy_inside(std::uint32_t y, std::uint32_t x, std::int8_t* to) const {
    const Image& input = job_.input;
    const schema::Window& window = job_.window;
    const Range rows = taps_inside(window.y(), y, input.height);
    const Range taps = taps_inside(window.x(), x, input.width);
    const std::uint32_t together = is_dense_ ? taps.size() : 1;
    to += rows.begin * gathered_.row_step;
    for (std::uint32_t tap = taps.begin; tap < taps.end && !rows.empty(); tap += together) {
      copy_down(pixel(position(window.y(), y, rows.begin), position(window.x(), x, tap)),
                to + tap * channels_, together * channels_, rows.size());
    }
  }

  /// Copies so many bytes from each of so many rows of the window.
  INGOT_NOINLINE void copy_down(const std::int8_t* from, std::int8_t* to, std::size_t length,
                                std::uint32_t rows) const {
    do {
      std::size_t left = length;
      while (left % 4 != 0) {
        --left;
        to[left] = from[left];
      }
      while (left != 0) {
        left -= 4;
        const std::uint32_t word = load_word(from + left);
        std::memcpy(to + left, &word, sizeof word);
      }
      from = in_place_.below(from);
      to += gathered_.row_step;
    } while (--rows != 0);
  }

  const Int8Convolution& job_;
  std::uint32_t group_;
  std::uint32_t channels_;
  std::uint32_t* patches_;
  std::uint32_t pairs_;
  /// Whether the bytes under a row of the window lie together.
  bool is_dense_;
  bool takes_four_;
  /// The outputs along a row that meet no padding.
  Range interior_;
  Widening in_place_;
  Widening gathered_;
  PairGemm gemm_;
};

}  // namespace cortex_m

template <Variants variants>
INGOT_NOINLINE void convolve(Pruned<catalogue::DspInt8, variants> /*family*/,
                             const Int8Convolution& job, Range rows) {
  const std::uint32_t first =
      has_any(variants, variant::winograd) ? cortex_m::convolve_by_winograd(job, rows) : rows.begin;
  for (std::uint32_t index = 0; index < job.groups && first != rows.end; ++index) {
    cortex_m::DspGroup group(job, index);
    for (std::uint32_t y = first; y < rows.end;) {
      y = group.run<variants>({y, rows.end});
    }
  }
  if (job.requantise != nullptr && cortex_m::is_narrow(Requantiser(*job.requantise))) {
    const Image& output = job.output;
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      cortex_m::narrow(Requantiser(*job.requantise), output.row<std::int8_t>(y), output.channels,
                       output.width, output.pixel_stride);
    }
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
