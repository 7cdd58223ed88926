#pragma once

// Depthwise convolution with the DSP extension. A cell is four words, one for each channel, of two
// rows in 16 bits. The weights are made into cells too, so a cell costs 6 instructions. This
// takes the windows and channels that the kernels for 3x3 and for lines leave.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/naked.hpp"
#include "ingot/detail/kernels/cortex_m/strips.hpp"
#include "ingot/detail/kernels/dsp/instructions.hpp"
#include "ingot/detail/kernels/dsp/int8_depthwise_3x3.hpp"
#include "ingot/detail/kernels/dsp/int8_depthwise_line.hpp"
#include "ingot/status.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// The loop copies this to the stack, and knows its words by their offsets.
struct CellLoop {
  const std::uint32_t* weights_end;  // 0
  std::uint32_t boost;               // 4
  std::int32_t offset;               // 8
  std::int32_t shift;                // 12
  const std::int32_t* panel;         // 16
  std::int8_t* output;               // 20
  std::size_t output_step;           // 24
  /// In bytes, from the end of one window to the start of the next.
  std::ptrdiff_t window_step;     // 28
  const std::uint32_t* weights;   // 32
  const std::int8_t* output_end;  // 36
  const std::uint32_t* cells;     // 40; on the stack, where the loop is entered
  std::uint32_t spare_lanes;      // 44
};

/// r0 cells, r1 weights, r2 to r5 sums, r6 to r9 a cell, r10 to r12 and lr its weights.
INGOT_NAKED inline void multiply_cells(const CellLoop* /*loop*/) {
  asm(R"(
    push {r4-r11, lr}
    ldm r0, {r1-r12}
    mov r0, r11
    @ A window enters the loop part of the way through its 6 steps, of 24 bytes each.
    sub lr, r1, r9
    lsr lr, lr, #4
1:  subs lr, lr, #6
    bgt 1b
    .balign 4  @ ADR counts from a whole word, and at -Os a function need not start on one.
    adr.w r11, 3f
    add lr, lr, lr, lsl #1
    sub r11, r11, lr, lsl #3
    orr r11, r11, #1
    push {r1-r12}
    mov r1, r9
    mov r10, r5
2:  ldm r10, {r2-r5}
    ldr pc, [sp, #40]
3:  .rept 6
      ldm.w r0!, {r6-r9}
      ldm.w r1!, {r10-r12, lr}
      smlad r2, r6, r10, r2
      smlad r3, r7, r11, r3
      smlad r4, r8, r12, r4
      smlad r5, r9, lr, r5
    .endr
    ldm sp, {r6-r12, lr}
    cmp r1, r6
    bne 3b
    add r0, r0, lr
    cbz r7, 4f
    .irp sum, r2, r3, r4, r5
      lsl \sum, \sum, r7
    .endr
4:  ldrd r6, r7, [r10, #16]
    smmla r2, r2, r6, r8
    smmla r3, r3, r7, r8
    ldrd r6, r7, [r10, #24]
    smmla r4, r4, r6, r8
    smmla r5, r5, r7, r8
    .irp sum, r2, r3, r4, r5
      asr \sum, \sum, r9
      ssat \sum, #8, \sum
    .endr
    ldr r6, [sp, #44]
    cbnz r6, 6f
    strb r5, [r11, #3]
    strb r4, [r11, #2]
    strb r3, [r11, #1]
5:  strb r2, [r11]
    add r11, r11, r12
    str r11, [sp, #20]
    ldrd r1, r6, [sp, #32]
    cmp r11, r6
    bne 2b
    add sp, #48
    pop {r4-r11, pc}
6:  cmp r6, #2
    bhi 5b
    strb r3, [r11, #1]
    beq 5b
    strb r4, [r11, #2]
    b 5b
  )");
}

class DspCells {
 public:
  static std::uint32_t columns_in(const schema::Window& window, std::size_t scratch_words) {
    return scratch_words / column_words(window) - window.x().size();
  }

  DspCells(const Int8Convolution& job, const Strip& strip, Span<std::uint32_t> scratch)
      : requantise_(*job.requantise),
        outputs_(strip.outputs),
        column_words_(column_words(job.window)),
        weights_(scratch.data()),
        cells_(weights_ + job.window.x().size() * column_words_) {
    const Axis& across = job.window.x();
    loop_.weights = weights_;
    loop_.weights_end = loop_.cells = cells_;
    loop_.boost = static_cast<std::uint32_t>(requantise_.boost);
    loop_.offset = requantise_.offset;
    loop_.shift = requantise_.shift;
    loop_.output_step = std::size_t{across.dilation()} * job.output.pixel_stride;
    loop_.window_step =
        static_cast<std::ptrdiff_t>((across.stride() - across.size()) * column_words_ * 4);
  }

  INGOT_INLINE void take_panel(const std::int32_t* panel, std::uint32_t active) {
    loop_.panel = panel;
    loop_.spare_lanes = strip_lanes - active;
    const auto* rows = reinterpret_cast<const std::uint32_t*>(panel + 2 * strip_lanes);
    for (std::uint32_t* cell = weights_; cell != cells_; cell += 4, rows += 2) {
      store_cell(rows[0], rows[1], cell);
    }
  }

  void fill(Range columns, const std::int8_t* border) const {
    const std::uint32_t word = load_word(border);
    const std::uint32_t* const end = cells_ + columns.end * column_words_;
    for (std::uint32_t* cell = cells_ + columns.begin * column_words_; cell != end; cell += 4) {
      store_cell(word, word, cell);
    }
  }

  INGOT_INLINE void make(Line (&lines)[2], std::uint32_t index, Range columns) const {
    const std::uint32_t step = column_words_;
    std::uint32_t* cell = cells_ + columns.begin * step + 4 * index;
    const std::uint32_t* const end = cell + columns.size() * step;
    const std::uint32_t active = strip_lanes - loop_.spare_lanes;
    do {
      store_cell(load_lanes(lines[0].pixel, active), load_lanes(lines[1].pixel, active), cell);
      lines[0].pixel += lines[0].step;
      lines[1].pixel += lines[1].step;
      cell += step;
    } while (cell != end);
  }

  INGOT_INLINE void multiply(std::int8_t* output) {
    loop_.output = output;
    loop_.output_end = output + outputs_ * loop_.output_step;
    multiply_cells(&loop_);
    if (is_narrow(requantise_)) {
      narrow(requantise_, output, strip_lanes - loop_.spare_lanes, outputs_, loop_.output_step);
    }
  }

 private:
  static std::uint32_t column_words(const schema::Window& window) {
    return 2 * padded_to(window.y().size(), catalogue::DspInt8::cell_rows);
  }

  static INGOT_INLINE std::uint32_t load_lanes(const std::int8_t* from, std::uint32_t active) {
    if (active == strip_lanes) {
      return load_word(from);
    }
    const std::uint32_t last = load_word<std::uint8_t>(from + active - 1);
    return active == 1 ? last : load_word<std::uint16_t>(from) | last << 16U;
  }

  static INGOT_INLINE void store_cell(std::uint32_t upper, std::uint32_t lower,
                                      std::uint32_t* cell) {
    const std::uint32_t low = low_halves(upper, lower);
    const std::uint32_t high = high_halves(upper, lower);
    cell[0] = even_bytes(low);
    cell[1] = odd_bytes(low);
    cell[2] = even_bytes(high);
    cell[3] = odd_bytes(high);
  }

  Requantiser requantise_;
  std::uint32_t outputs_;
  std::uint32_t column_words_;
  std::uint32_t* weights_;
  std::uint32_t* cells_;
  CellLoop loop_;
};

}  // namespace cortex_m

template <Variants variants>
INGOT_NOINLINE void convolve_depthwise(Pruned<catalogue::DspInt8, variants> /*family*/,
                                       const Int8Convolution& job, Range rows) {
  if (chooses<variants, variant::line, variant::window_3x3 | variant::any_window>(
          catalogue::DspInt8::reads_lines(job.window, job.input, job.output))) {
    cortex_m::convolve_lines(job, rows);
    return;
  }
  using cortex_m::DspCells;
  const Span<std::uint32_t> scratch = job.scratch_as<std::uint32_t>();
  const std::uint32_t room = DspCells::columns_in(job.window, scratch.size());
  cortex_m::for_each_strip(job, room, [&](const cortex_m::Strip& strip) INGOT_LAMBDA {
    const Range left{
        has_any(variants, variant::window_3x3) ? cortex_m::stream_panels(job, rows, strip) : 0,
        job.output.channels};
    if constexpr (!has_any(variants, variant::any_window)) {
      trap_unless(left.empty());
    } else if (!left.empty()) {
      cortex_m::run_panels<catalogue::DspInt8, DspCells, false>(job, rows, strip, left, scratch);
    }
  });
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
