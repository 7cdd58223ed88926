#pragma once

// Depthwise convolution with Helium. A cell is one word for each channel, of four rows in bytes,
// and each channel has a plane of its own. So one VMLAVA is a whole 3x3 window of a channel.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/cortex_m/strips.hpp"
#include "ingot/detail/kernels/helium/requantise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

template <bool is_3x3>
class HeliumCells {
 public:
  static std::uint32_t columns_in(const schema::Window& window, std::size_t scratch_words) {
    return (plane_words(scratch_words) - 2 * slack) / column_cells(window) - window.x().size();
  }

  HeliumCells(const Int8Convolution& job, const Strip& strip, Span<std::uint32_t> scratch)
      : requantise_(*job.requantise),
        outputs_(strip.outputs),
        column_cells_(column_cells(job.window)),
        window_cells_(job.window.x().size() * column_cells_),
        window_step_(job.window.x().stride() * column_cells_),
        plane_words_(plane_words(scratch.size())),
        output_step_(std::size_t{job.window.x().dilation()} * job.output.pixel_stride),
        weights_(scratch.data()),
        cells_(weights_ + window_cells_ + slack) {
    for (std::uint32_t cell = 0; cell < slack; ++cell) {
      store_cell(vdupq_n_u32(0), weights_ + window_cells_ + cell);
    }
  }

  INGOT_INLINE void take_panel(const std::int32_t* panel, std::uint32_t active) {
    panel_ = panel;
    active_ = vctp32q(active);
    const auto* cells = reinterpret_cast<const std::uint32_t*>(panel + 2 * strip_lanes);
    for (std::uint32_t cell = 0; cell < (is_3x3 ? 3 : window_cells_); ++cell) {
      store_cell(vldrwq_u32(cells + strip_lanes * cell), weights_ + cell);
    }
  }

  void fill(Range columns, const std::int8_t* border) const {
    const uint32x4_t rows = vmulq_n_u32(load_lanes(border), 0x01010101);
    for (std::uint32_t cell = columns.begin * column_cells_; cell < columns.end * column_cells_;
         ++cell) {
      store_cell(rows, cells_ + cell);
    }
  }

  template <std::uint32_t rows>
  INGOT_INLINE void make(Line (&lines)[rows], std::uint32_t index, Range columns) const {
    const std::uint32_t step = is_3x3 ? 1 : column_cells_;
    std::uint32_t* cell = cells_ + columns.begin * step + index;
    for (std::uint32_t left = columns.size(); left != 0; --left, cell += step) {
      const auto next = [&](std::uint32_t row) INGOT_LAMBDA {
        const uint32x4_t bytes = load_lanes(lines[row].pixel);
        lines[row].pixel += lines[row].step;
        return bytes;
      };
      uint32x4_t column = vsliq_n_u32(next(0), next(1), 8);
      column = vsliq_n_u32(column, next(2), 16);
      if constexpr (rows == 4) {
        column = vsliq_n_u32(column, next(3), 24);
      }
      store_cell(column, cell);
    }
  }

  INGOT_NOINLINE void multiply(std::int8_t* output) const {
    const LaneRequantiser requantise(requantise_);
    const std::int32_t boost = requantise_.boost;
    const std::uint32_t plane = is_3x3 ? catalogue::HeliumInt8::plane_words : plane_words_;
    const std::uint32_t window_step = window_step_;
    const std::size_t output_step = output_step_;
    const mve_pred16_t active = active_;
    const int32x4_t multipliers = vldrwq_s32(panel_ + strip_lanes);
    const std::int32_t bias[] = {panel_[0], panel_[1], panel_[2], panel_[3]};
    const int8x16_t first_weights[] = {load_cells(weights_), load_cells(weights_ + plane),
                                       load_cells(weights_ + 2 * plane),
                                       load_cells(weights_ + 3 * plane)};
    const std::uint32_t* window = cells_;
    for (std::uint32_t left = outputs_; left != 0; --left) {
      std::int32_t sums[strip_lanes];
      INGOT_UNROLL
      for (std::uint32_t lane = 0; lane < strip_lanes; ++lane) {
        sums[lane] =
            vmladavaq_s8(bias[lane], load_cells(window + lane * plane), first_weights[lane]);
      }
      for (std::uint32_t cell = 4; !is_3x3 && cell < window_cells_; cell += 4) {
        INGOT_UNROLL
        for (std::uint32_t lane = 0; lane < strip_lanes; ++lane) {
          sums[lane] = vmladavaq_s8(sums[lane], load_cells(window + lane * plane + cell),
                                    load_cells(weights_ + lane * plane + cell));
        }
      }
      const int32x4_t vector{sums[0], sums[1], sums[2], sums[3]};
      vstrbq_p_s32(output, requantise(vshlq_r_s32(vector, boost), multipliers), active);
      window += window_step;
      output += output_step;
    }
  }

 private:
  static constexpr std::uint32_t slack = catalogue::HeliumInt8::slack;

  static std::uint32_t plane_words(std::size_t scratch_words) {
    return is_3x3 ? catalogue::HeliumInt8::plane_words : scratch_words / strip_lanes;
  }

  static std::uint32_t column_cells(const schema::Window& window) {
    return is_3x3 ? 1 : (window.y().size() - 1) / catalogue::HeliumInt8::cell_rows + 1;
  }

  static INGOT_INLINE int8x16_t load_cells(const std::uint32_t* from) {
    return vreinterpretq_s8_u32(vldrwq_u32(from));
  }

  INGOT_INLINE uint32x4_t load_lanes(const std::int8_t* from) const {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(from);
    return is_3x3 ? vldrbq_u32(bytes) : vldrbq_z_u32(bytes, active_);
  }

  INGOT_INLINE void store_cell(uint32x4_t cell, std::uint32_t* to) const {
    const uint32x4_t planes{0, 1, 2, 3};
    vstrwq_scatter_shifted_offset_u32(
        to, vmulq_n_u32(planes, is_3x3 ? catalogue::HeliumInt8::plane_words : plane_words_), cell);
  }

  Requantiser requantise_;
  std::uint32_t outputs_;
  std::uint32_t column_cells_;
  std::uint32_t window_cells_;
  std::uint32_t window_step_;
  std::uint32_t plane_words_;
  std::size_t output_step_;
  std::uint32_t* weights_;
  std::uint32_t* cells_;
  const std::int32_t* panel_ = nullptr;
  mve_pred16_t active_ = 0;
};

}  // namespace cortex_m

template <Variants variants>
INGOT_INLINE void convolve_depthwise(Pruned<catalogue::HeliumInt8, variants> /*family*/,
                                     const Int8Convolution& job, Range rows) {
  cortex_m::convolve_by_strips<catalogue::HeliumInt8, cortex_m::HeliumCells, variants>(job, rows);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
