#pragma once

// Depthwise convolution by strips. These cores multiply and add along a register, not across its
// lanes, so four channels of the rows under the window are first turned into cells, in which each
// channel's rows lie together. The cells of a window are then contiguous, padding included, and
// neighbouring windows share them.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/im2col.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

using catalogue::strip_lanes;

/// Four channels along a row of the image, or with a step of 0, of the padding.
struct Line {
  const std::int8_t* pixel;
  std::size_t step;
};

/// Outputs of one row that are a dilation apart, and so share their input columns.
struct Strip {
  std::uint32_t first_output;
  std::uint32_t outputs;
  std::uint32_t columns;
  /// The columns that lie in the image.
  Range inside;
};

/// Cuts the rows into strips of at most `room` columns.
template <class Take>
INGOT_INLINE void for_each_strip(const Int8Convolution& job, std::uint32_t room, Take take) {
  const Axis& across = job.window.x();
  const std::uint32_t most = (room - across.size()) / across.stride() + 1;
  const std::uint32_t dilation = across.dilation();
  for (std::uint32_t phase = 0; phase < std::min(dilation, job.output.width); ++phase) {
    std::uint32_t left = (job.output.width - phase - 1) / dilation + 1;
    for (std::uint32_t x = phase; left != 0;) {
      const std::uint32_t outputs = std::min(left, most);
      const std::uint32_t columns = catalogue::strip_columns(across, outputs);
      const Axis whole(columns, across.stride(), dilation, across.pad());
      take(Strip{x, outputs, columns, taps_inside(whole, x, job.input.width)});
      x += outputs * dilation;
      left -= outputs;
    }
  }
}

/// `Cells` makes an instruction set's cells and multiplies them. The 3x3 form takes only panels
/// that are full.
template <class Family, class Cells, bool is_3x3>
INGOT_NOINLINE void run_panels(const Int8Convolution& job, Range rows, const Strip& strip,
                               Range channels, Span<std::uint32_t> scratch) {
  constexpr std::uint32_t at_once = is_3x3 ? 3 : Family::cell_rows;
  const Image input = job.input;
  const Image output = job.output;
  const Axis down = job.window.y();
  const std::uint32_t height = is_3x3 ? 3 : down.size();
  const Axis& across = job.window.x();
  const std::size_t start =
      std::size_t{position(across, strip.first_output, strip.inside.begin)} * input.pixel_stride;
  const std::size_t step = std::size_t{across.dilation()} * input.pixel_stride;
  const std::uint32_t words = panel_words(job.packing);
  const std::int32_t* panel = job.panels + channels.begin / strip_lanes * words;
  Cells cells(job, strip, scratch);
  std::int8_t border[strip_lanes] = {};
  for (std::uint32_t first = channels.begin; first < channels.end; first += strip_lanes) {
    const std::uint32_t active = is_3x3 ? strip_lanes : std::min(strip_lanes, channels.end - first);
    cells.take_panel(panel, active);
    panel += words;
    if (first == channels.begin || job.border_step != 0) {
      for (std::uint32_t lane = 0; lane < active; ++lane) {
        border[lane] = job.border[(first + lane) * job.border_step];
      }
      cells.fill({0, strip.inside.begin}, border);
      cells.fill({strip.inside.end, strip.columns}, border);
    }
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::uint32_t top = 0; top < height && !strip.inside.empty(); top += at_once) {
        Line lines[at_once];
        INGOT_UNROLL
        for (std::uint32_t line = 0; line < at_once; ++line) {
          const std::uint32_t source = position(down, y, top + line);
          lines[line] = source < input.height && top + line < height
                            ? Line{input.row<std::int8_t>(source) + start + first, step}
                            : Line{border, 0};
        }
        cells.make(lines, top / Family::cell_rows, strip.inside);
      }
      cells.multiply(output.pixel<std::int8_t>(y, strip.first_output) + first);
    }
  }
}

template <class Family, template <bool> class Cells, Variants variants>
void convolve_by_strips(const Int8Convolution& job, Range rows) {
  const bool is_3x3 = chooses<variants, variant::window_3x3, variant::any_window>(
      job.window.x().size() == 3 && job.window.y().size() == 3);
  const Span<std::uint32_t> scratch = job.scratch_as<std::uint32_t>();
  const std::uint32_t room = is_3x3 ? Cells<true>::columns_in(job.window, scratch.size())
                                    : Cells<false>::columns_in(job.window, scratch.size());
  const std::uint32_t full = is_3x3 ? job.output.channels / strip_lanes * strip_lanes : 0;
  for_each_strip(job, room, [&](const Strip& strip) INGOT_LAMBDA {
    if (full != 0) {
      run_panels<Family, Cells<true>, true>(job, rows, strip, {0, full}, scratch);
    }
    if (chooses<variants, variant::any_window>(full != job.output.channels)) {
      run_panels<Family, Cells<false>, false>(job, rows, strip, {full, job.output.channels},
                                              scratch);
    }
  });
}

}  // namespace cortex_m
}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
