#pragma once

// Cuts an int16 convolution into blocks of patches, as catalogue/tuned_int16.hpp describes, for the
// inner loops of any instruction set. Those are a class `Loops` with:
//
// - `Family`, its description.
// - `in_place_multiple`: Int16 pixels whose depth is a multiple of it are patches as they lie. With
//   0, none are.
// - `block(pixels)`: how many of so many pixels to take at once.
// - `copy(from, count, to)` and `widen(from, count, flip, to)`, which touch only so many values.
// - `spread(rows, block, pixel, offset)`, which copies `WindowRuns` into patches from that pixel
//   and that depth on. It may round their length up to the family's run.
// - `multiply(job, block)`.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/catalogue/tuned_int16.hpp"
#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/portable/int16_filters.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Evenly spaced patches, and where their results go.
struct PatchBlock {
  const std::int16_t* first;
  std::size_t step;
  std::uint32_t pixels;
  /// Where patches are copied to, and their step there.
  std::int16_t* scratch;
  std::size_t scratch_step;
  /// The group's first panel, and the first pixel's first result in the group.
  const std::int32_t* panels;
  std::byte* output;
};

/// What lies under one row of the window, for each of a few neighbouring outputs.
struct WindowRuns {
  const std::int16_t* first;
  std::size_t step;
  std::uint32_t length;
  std::uint32_t count;
};

template <class Loops>
class PatchConvolution {
 public:
  using Family = typename Loops::Family;

  static INGOT_NOINLINE void run(const Int16Convolution& job, Range rows) {
    PatchConvolution convolution(job);
    for (std::uint32_t group = 0; group < job.groups; ++group) {
      for (Range left = rows; !left.empty();) {
        left.begin = convolution.run_unbroken(group, left);
      }
    }
  }

 private:
  INGOT_INLINE explicit PatchConvolution(const Int16Convolution& job)
      : job_(job),
        channels_(job.group_channels()),
        layout_(Family::patches, {job.window, job.packing, channels_, 0, job.reads_in_place()}),
        is_dense_(job.window.x().size() == 1 ||
                  (job.window.x().dilation() == 1 && job.input.pixel_stride == channels_)),
        copies_in_place_(job.input.type == Type::Int16 && is_dense_ &&
                         layout_.row_length % Family::patches.run == 0) {
    if constexpr (Loops::in_place_multiple != 0) {
      multiplies_in_place_ = job.reads_in_place() && channels_ % Loops::in_place_multiple == 0;
    }
    if (!multiplies_in_place_ || !Family::patches.takes_any_pixels) {
      most_pixels_ =
          layout_.pixels_in(static_cast<std::uint32_t>(job.scratch.size()) - Family::sum_bytes);
      block_.scratch = reinterpret_cast<std::int16_t*>(job.scratch.data() + Family::sum_bytes);
      staged_ = block_.scratch + std::size_t{most_pixels_} * layout_.step;
    }
    block_.first = block_.scratch;
    block_.scratch_step = layout_.step;
    block_.step = multiplies_in_place_ ? job.input.pixel_stride : layout_.step;
  }

  /// Computes the leading rows that lie evenly, and returns the first that is left.
  INGOT_INLINE std::uint32_t run_unbroken(std::uint32_t group, Range rows) {
    const bool is_one_row = multiplies_in_place_ || (job_.is_pointwise && copies_in_place_);
    rows = job_.output.unbroken(is_one_row ? job_.input.unbroken(rows) : rows);
    first_channel_ = group * channels_;
    block_.panels = job_.panel(std::size_t{group} * job_.group_panels()).bias;
    block_.output = job_.output.template row<std::byte>(rows.begin) +
                    std::size_t{group} * job_.group_filters() * size_of(job_.output.type);
    const std::size_t output_step = job_.output_step();
    const std::uint32_t width = job_.output.width;
    const std::int16_t* pixels =
        is_one_row ? job_.input.template row<std::int16_t>(rows.begin) + first_channel_ : nullptr;
    for (std::uint32_t done = 0, all = rows.size() * width; done != all; done += block_.pixels) {
      block_.pixels = Loops::block(std::min(most_pixels_, all - done));
      const std::size_t step = job_.input.pixel_stride;
      if (multiplies_in_place_) {
        block_.first = pixels + done * step;
      } else if (is_one_row) {
        Loops::spread({pixels + done * step, step, channels_, block_.pixels}, block_, 0, 0);
      } else {
        gather(rows.begin + done / width, done % width);
      }
      Loops::multiply(job_, block_);
      block_.output += block_.pixels * output_step;
    }
    return rows.end;
  }

  /// Copies the block's patches, of which the first is that output's.
  INGOT_NOINLINE void gather(std::uint32_t y, std::uint32_t x) const {
    const Axis& down = job_.window.y();
    const Axis& across = job_.window.x();
    // Neighbours share a staged row only if it then holds nothing that they do not read.
    const bool shares = across.dilation() == 1 && across.stride() <= across.size();
    for (std::uint32_t pixel = 0; pixel != block_.pixels;) {
      const std::uint32_t count =
          shares ? std::min(block_.pixels - pixel, job_.output.width - x) : 1;
      const std::uint32_t first = position(across, x);
      const std::uint32_t columns = (count - 1) * across.stride() + across.size();
      const bool is_inside = first < job_.input.width &&
                             position(across, x + count - 1, across.size() - 1) < job_.input.width;
      for (std::uint32_t tap = 0; tap < down.size(); ++tap) {
        const std::uint32_t row = position(down, y, tap);
        WindowRuns runs{staged_, std::size_t{across.stride()} * channels_, layout_.row_length,
                        count};
        if (copies_in_place_ && is_inside && row < job_.input.height) {
          runs.first = job_.input.template pixel<std::int16_t>(row, first) + first_channel_;
          runs.step = std::size_t{across.stride()} * job_.input.pixel_stride;
        } else {
          stage(row, first, columns);
        }
        Loops::spread(runs, block_, pixel, tap * layout_.row_step);
      }
      pixel += count;
      x += count;
      if (x == job_.output.width) {
        x = 0;
        ++y;
      }
    }
  }

  /// So many columns of a row, a dilation apart. Positions wrap as `position` has them.
  INGOT_INLINE void stage(std::uint32_t y, std::uint32_t x, std::uint32_t columns) const {
    const Image& input = job_.input;
    const std::uint32_t dilation = job_.window.x().dilation();
    const bool joins = dilation == 1 && input.pixel_stride == channels_;
    const std::uint32_t width = y < input.height ? input.width : 0;
    for (std::int16_t* to = staged_; columns != 0;) {
      const std::uint32_t count = x < width && joins ? std::min(columns, width - x) : 1;
      const std::size_t values = std::size_t{count} * channels_;
      if (x >= width) {
        job_.read_border({first_channel_, first_channel_ + channels_}, to);
      } else if (input.type == Type::Int16) {
        Loops::copy(input.pixel<std::int16_t>(y, x) + first_channel_, values, to);
      } else {
        Loops::widen(input.pixel<std::int8_t>(y, x) + first_channel_, values, job_.sign_flip(), to);
      }
      to += values;
      x += count * dilation;
      columns -= count;
    }
  }

  const Int16Convolution& job_;
  std::uint32_t channels_;
  catalogue::PatchLayout layout_;
  /// Whether the values under a row of the window lie together.
  bool is_dense_;
  /// Whether they need no staging where they meet no padding.
  bool copies_in_place_;
  bool multiplies_in_place_ = false;
  std::uint32_t most_pixels_ = UINT32_MAX;
  std::uint32_t first_channel_ = 0;
  std::int16_t* staged_ = nullptr;
  PatchBlock block_{};
};

/// The plainest form of some of what `Loops` has.
struct PlainCopies {
  static std::uint32_t block(std::uint32_t pixels) { return pixels; }

  /// Small C libraries copy a byte at a time, so this stands in for memcpy.
  static INGOT_INLINE void copy(const std::int16_t* from, std::size_t count, std::int16_t* to) {
    for (std::size_t index = 0; index < count; ++index) {
      std::int16_t value = from[index];
      __asm__("" : "+r"(value));
      to[index] = value;
    }
  }

  static INGOT_INLINE void widen(const std::int8_t* from, std::size_t count, std::int8_t flip,
                                 std::int16_t* to) {
    for (std::size_t index = 0; index < count; ++index) {
      to[index] = static_cast<std::int16_t>(from[index] ^ flip);
    }
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
