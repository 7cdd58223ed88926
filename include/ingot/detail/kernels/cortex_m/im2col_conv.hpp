#pragma once

// Convolution on patches of bytes. A window of one pixel is read where it lies; for any other, as
// many patches as the scratch holds are copied there first.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/im2col.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// Patches of bytes, to go through every panel. Helium's loop copies the first six words to the
/// stack, and knows them by their offsets.
struct ByteGemm {
  const std::int32_t* panels;  // 0
  std::int8_t* output;         // 4
  std::uint32_t filters;       // 8
  std::uint32_t pixels;        // 12
  std::size_t output_step;     // 16
  std::size_t patch_step;      // 20
  std::uint32_t boost;         // or `keeps_sums`
  std::uint32_t depth;
  const std::int8_t* patches;
  std::int32_t offset;
  std::int32_t left_shift;
  std::int32_t min;
  std::int32_t max;
};

/// One group of a convolution. `Loops` are an instruction set's `multiply` and `copy`.
template <class Loops>
class Im2colGroup {
 public:
  INGOT_INLINE Im2colGroup(const Int8Convolution& job, std::uint32_t group)
      : job_(job), group_(group), window_rows_(job, group) {
    gemm_.panels = group == 0 ? job.panels : job.panel(group * job.group_panels()).bias;
    gemm_.filters = job.group_filters();
    gemm_.depth = job.window.y().size() * window_rows_.length();
    gemm_.boost = keeps_sums;
    if (job.requantise != nullptr) {
      const Requantiser requantise(*job.requantise);
      gemm_.boost = static_cast<std::uint32_t>(requantise.boost);
      gemm_.offset = requantise.offset;
      gemm_.left_shift = -requantise.shift;
      gemm_.min = requantise.min;
      gemm_.max = requantise.max;
    }
  }

  void run_in_place(Range rows) {
    while (!rows.empty()) {
      const Range even = job_.output.unbroken(job_.input.unbroken(rows));
      multiply(window_rows_.row(even.begin, 0), job_.input.pixel_stride, even.begin,
               {0, even.size() * job_.output.width});
      rows.begin = even.end;
    }
  }

  void run_on_copies(Range rows, Span<std::int8_t> scratch) {
    const std::uint32_t step = job_.packing.segment_depth();
    const std::uint32_t most = scratch.size() / step;
    window_rows_.find_unbroken();
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::uint32_t x = 0; x < job_.output.width; x += most) {
        const Range block{x, std::min(x + most, job_.output.width)};
        for (std::uint32_t tap = 0; tap < job_.window.y().size(); ++tap) {
          copy_row(window_rows_.row(y, tap), block, scratch.data() + tap * window_rows_.length());
        }
        if (job_.sign_flip() != 0) {
          copy_bytes(scratch.data(), 1, block.size() * step, job_.sign_flip(), scratch.data());
        }
        multiply(scratch.data(), step, y, block);
      }
    }
  }

 private:
  /// Copies one row of the window for each output of a block.
  INGOT_NOINLINE void copy_row(const std::int8_t* row, Range block, std::int8_t* to) const {
    const std::uint32_t step = job_.packing.segment_depth();
    const std::uint32_t length = window_rows_.length();
    const Range unbroken = row == nullptr ? Range() : window_rows_.unbroken();
    const std::size_t from_step = window_rows_.step();
    for (std::uint32_t x = block.begin; x < block.end;) {
      if (x < unbroken.begin || x >= unbroken.end) {
        window_rows_.assemble(row, x++, to);
        to += step;
        continue;
      }
      const std::int8_t* from = window_rows_.find(row, x);
      const std::uint32_t count = std::min(block.end, unbroken.end) - x;
      Loops::copy(from, from_step, length, count, to, step);
      x += count;
      to += count * step;
    }
  }

  void multiply(const std::int8_t* patches, std::size_t step, std::uint32_t y, Range pixels) {
    const Results results(job_, group_, y);
    gemm_.patches = patches;
    gemm_.patch_step = step;
    gemm_.pixels = pixels.size();
    gemm_.output = results.first + pixels.begin * results.step;
    gemm_.output_step = results.step;
    Loops::multiply(gemm_);
  }

  const Int8Convolution& job_;
  std::uint32_t group_;
  WindowRows window_rows_;
  ByteGemm gemm_{};
};

template <class Loops, Variants variants>
INGOT_NOINLINE void convolve_by_im2col(const Int8Convolution& job, Range rows) {
  const std::uint32_t groups = has_any(variants, variant::groups) ? job.groups : 1;
  for (std::uint32_t index = 0; index < groups; ++index) {
    Im2colGroup<Loops> group(job, index);
    if (chooses<variants, variant::pointwise, variant::windowed>(
            catalogue::reads_in_place(job.is_pointwise, job.input.type == Type::UInt8))) {
      group.run_in_place(rows);
    } else {
      group.run_on_copies(rows, job.scratch_as<std::int8_t>());
    }
  }
}

}  // namespace cortex_m
}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
