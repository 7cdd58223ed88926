#pragma once

// int16 3x3 depthwise convolution at stride 1 with the DSP extension, by the method of
// int8_depthwise_3x3.hpp: one channel's weights stay in registers and slide along a stream of
// columns, which runs on from one row to the next. Tables of where those lie, and where their
// results go, serve all the channels. Each two of them then take three passes.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/naked.hpp"
#include "ingot/detail/kernels/dsp/int16_finish.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

struct StreamColumn {
  const std::int16_t* rows[3];
};
/// A column of two channels. The sums of a window take the place of its last column's `upper`.
struct StreamCell {
  /// Each channel's first two rows.
  std::uint32_t upper[2];
  std::uint32_t third;
};
struct StreamResult {
  const StreamCell* sums;
  std::byte* output;
};

/// The loops know its words by their offsets. There is a multiple of four columns, and of two
/// results.
struct PairStream {
  const StreamColumn* columns;      // 0
  StreamCell* cells;                // 4
  const StreamCell* cells_end;      // 8
  std::size_t offset;               // 12; of the two channels, in bytes
  const std::int32_t* panel;        // 16
  const StreamResult* results;      // 20
  const StreamResult* results_end;  // 24
  std::int32_t half;                // 28; with the zero point
  std::int32_t shift;               // 32
  std::int32_t min;                 // 36; 0, or else the least Int16
};

/// In the pass that sums: r0 cells, r1 their end, r2 and r3 two columns' upper rows, r4 and r5
/// their third, r6 and r7 the sums of the windows that end in them, r8 to r10 the upper weights of
/// each column, r11 and r12 the third row's first two and last two, lr the bias.
INGOT_NAKED inline void stream_pair(const PairStream* /*stream*/) {
  asm(R"(
    .macro ingot_two_cells at, channel
      ldr r2, [r0, #12 * \at + 4 * \channel]
      ldr r3, [r0, #12 * \at + 4 * \channel + 12]
      ldr r4, [r0, #12 * \at + 8]
      ldr r5, [r0, #12 * \at + 20]
      smlad r6, r2, r10, r6
      .if \channel
        pkhtb r4, r5, r4, asr #16
      .else
        pkhbt r4, r4, r5, lsl #16
      .endif
      smlabt r6, r4, r12, r6
      smlad r7, r2, r9, r7
      smlad r7, r3, r10, r7
      smlad r7, r4, r12, r7
      str r7, [r0, #12 * \at + 4 * \channel + 12]
      smlad r7, r3, r8, lr
      smlatb r7, r4, r11, r7
      str r6, [r0, #12 * \at + 4 * \channel]
      smlad r6, r2, r8, lr
      smlad r6, r3, r9, r6
      smlad r6, r4, r11, r6
    .endm
    .macro ingot_sum_cells channel
      ldr r3, [sp]
      ldr r0, [r3, #4]
      ldr r2, [r3, #16]
      ldr r1, [r3, #8]
      ldr lr, [r2, #4 * \channel]
      ldrsb r8, [r2, #16 + 2 * \channel]
      ldrsb r3, [r2, #17 + 2 * \channel]
      ldrsb r11, [r2, #20 + 2 * \channel]
      ldrsb r9, [r2, #21 + 2 * \channel]
      ldrsb r4, [r2, #24 + 2 * \channel]
      ldrsb r12, [r2, #25 + 2 * \channel]
      ldrsb r10, [r2, #28 + 2 * \channel]
      ldrsb r5, [r2, #29 + 2 * \channel]
      ldrsb r6, [r2, #32 + 2 * \channel]
      pkhbt r8, r8, r3, lsl #16
      pkhbt r9, r9, r4, lsl #16
      pkhbt r10, r10, r5, lsl #16
      pkhbt r11, r11, r12, lsl #16
      pkhbt r12, r12, r6, lsl #16
2:    ingot_two_cells 0, \channel
      ingot_two_cells 2, \channel
      adds r0, #48
      cmp r0, r1
      bne 2b
    .endm
    .macro ingot_finish_cells saturate, bits
5:    ldm r1!, {r8-r11}
      ldr r12, [r8]
      ldr r8, [r8, #4]
      ldr lr, [r10]
      ldr r10, [r10, #4]
      smmla r12, r12, r5, r3
      smmla r8, r8, r6, r3
      smmla lr, lr, r5, r3
      smmla r10, r10, r6, r3
      .irp sum, r12, r8, lr, r10
        asr \sum, \sum, r4
        \saturate \sum, #\bits, \sum
      .endr
      pkhbt r12, r12, r8, lsl #16
      pkhbt lr, lr, r10, lsl #16
      str r12, [r9, r0]
      str lr, [r11, r0]
      cmp r1, r2
      bne 5b
      pop {r0, r4-r11, pc}
    .endm

    push {r0, r4-r11, lr}
    ldm r0, {r0-r3}
1:  ldm r0!, {r4-r9}
    .irp row, r4, r5, r6, r7, r8, r9
      ldr \row, [\row, r3]
    .endr
    str r6, [r1, #8]
    str r9, [r1, #20]
    pkhbt r6, r4, r5, lsl #16
    pkhtb r5, r5, r4, asr #16
    pkhbt r4, r7, r8, lsl #16
    pkhtb r7, r8, r7, asr #16
    str r5, [r1, #4]
    str r4, [r1, #12]
    str r7, [r1, #16]
    str r6, [r1], #24
    cmp r1, r2
    bne 1b

    ingot_sum_cells 0
    ingot_sum_cells 1

    ldr r7, [sp]
    ldrd r0, r6, [r7, #12]
    adds r7, #20
    ldrd r5, r6, [r6, #8]
    ldm r7, {r1-r4, r7}
    cmp r7, #0
    beq 6f
    ingot_finish_cells ssat, 16
6:  ingot_finish_cells usat, 15

    .purgem ingot_two_cells
    .purgem ingot_sum_cells
    .purgem ingot_finish_cells
  )");
}

class PairStreams {
 public:
  using Family = catalogue::DspInt16;

  static bool takes(const Int16Convolution& job) {
    const Requantiser16 rule(*job.requantise);
    return Family::can_stream(job.window, job.input.channels) && job.input.type == Type::Int16 &&
           rule.boost == 0 && only_saturates(rule);
  }

  static INGOT_NOINLINE void run(const Int16Convolution& job, Range rows) {
    PairStreams streams(job);
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::uint32_t x = 0; x < job.output.width;) {
        x += streams.append(y, x);
      }
    }
    streams.flush();
  }

 private:
  static_assert(Family::stream_column_bytes ==
                sizeof(StreamColumn) + sizeof(StreamCell) + sizeof(StreamResult));

  /// The least scratch of any 3x3 window holds 20 columns, and then the padding's pixel.
  INGOT_INLINE explicit PairStreams(const Int16Convolution& job)
      : job_(job),
        most_((job.scratch.size() - 2 * job.input.channels) / Family::stream_column_bytes / 4 * 4),
        columns_(reinterpret_cast<StreamColumn*>(job.scratch.data())),
        cells_(reinterpret_cast<StreamCell*>(columns_ + most_)),
        results_(reinterpret_cast<StreamResult*>(cells_ + most_)),
        padding_(reinterpret_cast<std::int16_t*>(results_ + most_)) {
    job.read_border({0, job.input.channels}, padding_);
  }

  /// Adds as many outputs of a row as there is room for, from that one on, and returns how many.
  INGOT_NOINLINE std::uint32_t append(std::uint32_t y, std::uint32_t x) {
    const Image& input = job_.input;
    const std::uint32_t source = position(job_.window.x(), x);
    // The padding after one row is also that before the next.
    std::uint32_t first = column_count_ - (ends_in_padding_ && source >= input.width ? 1 : 0);
    if (first + 3 > most_) {
      flush();
      first = 0;
    }
    const std::uint32_t count = std::min(job_.output.width - x, most_ - first - 2);
    const std::uint32_t end = first + count + 2;
    for (std::uint32_t tap = 0; tap < 3; ++tap) {
      const std::uint32_t row = position(job_.window.y(), y, tap);
      row < input.height
          ? describe_row(tap, {first, end}, input.row<std::int16_t>(row), source, input.width)
          : describe_row(tap, {first, end}, padding_, source, 0);
    }
    column_count_ = end;
    ends_in_padding_ = source + (end - first - 1) >= input.width;
    const std::size_t step = 2 * job_.output.pixel_stride;
    StreamResult next{cells_ + first + 2, job_.output.row<std::byte>(y) + x * step};
    StreamResult* result = results_ + result_count_;
    result_count_ += count;
    for (const StreamResult* const last = result + count; result != last; ++result) {
      *result = next;
      next = {next.sums + 1, next.output + step};
    }
    return count;
  }

  INGOT_NOINLINE void describe_row(std::uint32_t tap, Range columns, const std::int16_t* row,
                                   std::uint32_t source, std::uint32_t width) const {
    const std::size_t step = job_.input.pixel_stride;
    const std::int16_t* const padding = padding_;
    StreamColumn* column = columns_ + columns.begin;
    const StreamColumn* const end = columns_ + columns.end;
    do {
      column->rows[tap] = source < width ? row + source * step : padding;
      ++source;
    } while (++column != end);
  }

  INGOT_NOINLINE void flush() {
    constexpr std::size_t panel_words = 4 + 5;
    for (; column_count_ % 4 != 0; ++column_count_) {
      columns_[column_count_] = columns_[0];
    }
    results_[result_count_] = results_[0];
    const Requantiser16 rule(*job_.requantise);
    PairStream stream{columns_,
                      cells_,
                      cells_ + column_count_,
                      0,
                      job_.panels,
                      results_,
                      results_ + padded_to(result_count_, 2),
                      half_and_zero_point(rule),
                      rule.shift,
                      rule.min};
    for (const std::size_t end = 2 * job_.input.channels; stream.offset != end;
         stream.offset += 4) {
      stream_pair(&stream);
      stream.panel += panel_words;
    }
    column_count_ = result_count_ = 0;
    ends_in_padding_ = false;
  }

  const Int16Convolution& job_;
  /// Columns.
  std::uint32_t most_;
  StreamColumn* columns_;
  StreamCell* cells_;
  StreamResult* results_;
  std::int16_t* padding_;
  std::uint32_t column_count_ = 0;
  std::uint32_t result_count_ = 0;
  bool ends_in_padding_ = false;
};

}  // namespace cortex_m
}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
