#pragma once

// Cuts an int16 depthwise convolution into tiles of a few pixels, each with a table of its taps, as
// catalogue/tuned_int16.hpp describes. The inner loops then meet no edges, strides or rings.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/catalogue/tuned_int16.hpp"
#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/portable/int16_filters.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Output pixels that follow each other, perhaps from one row into the next.
struct TapTile {
  /// [tap][pixel], with taps in the order of the weights, padding included. It has all the pixels
  /// that the family takes at once.
  const std::byte* const* table;
  /// The bytes from each entry to the first channel of its input.
  std::size_t offset;
  /// Those to store.
  std::uint32_t pixels;
  std::byte* output;
};

template <class Family>
class TapTables {
 public:
  using Kernel = void (*)(const Int16Convolution& job, const TapTile& tile);

  static INGOT_NOINLINE void run(const Int16Convolution& job, Range rows, Kernel kernel) {
    const TapTables tables(job);
    while (!rows.empty()) {
      const Range taken = job.output.unbroken(rows);
      tables.run_unbroken(taken, kernel);
      rows.begin = taken.end;
    }
  }

 private:
  static constexpr std::uint32_t pixels = Family::taps.pixels;
  static_assert(sizeof(void*) <= Family::taps.pointer_bytes);

  INGOT_INLINE explicit TapTables(const Int16Convolution& job)
      : job_(job),
        table_(reinterpret_cast<const std::byte**>(job.scratch.data() + Family::sum_bytes)),
        padding_(job.scratch.data() + Family::sum_bytes + Family::table_bytes(job.packing)),
        pixel_bytes_(job.input.pixel_stride * size_of(job.input.type)) {
    if (job.input.type == Type::Int16) {
      job.read_border({0, job.input.channels}, reinterpret_cast<std::int16_t*>(padding_));
    } else {
      job.read_border({0, job.input.channels}, reinterpret_cast<std::int8_t*>(padding_));
    }
  }

  INGOT_INLINE void run_unbroken(Range rows, Kernel kernel) const {
    const Axis& across = job_.window.x();
    const std::uint32_t width = job_.output.width;
    const Range inner_rows = interior(job_.window.y(), job_.input.height, job_.output.height);
    const Range inner_columns = interior(across, job_.input.width, width);
    const std::size_t output_step = pixels * job_.output_step();
    TapTile tile{table_, 0, 0, job_.output.template row<std::byte>(rows.begin)};
    bool was_inside = false;
    std::uint32_t y = rows.begin;
    std::uint32_t x = 0;
    for (std::uint32_t left = rows.size() * width; left != 0; left -= tile.pixels) {
      tile.pixels = std::min(left, pixels);
      const bool is_inside = y >= inner_rows.begin && y < inner_rows.end &&
                             x >= inner_columns.begin && x + pixels <= inner_columns.end;
      // Away from the padding, a tile's taps are those of the last one, moved along.
      if (is_inside && was_inside && x != 0) {
        tile.offset += pixel_bytes_ * pixels * across.stride();
      } else {
        tile.offset = 0;
        fill_table(y, x, tile.pixels);
      }
      was_inside = is_inside;
      kernel(job_, tile);
      tile.output += left > pixels ? output_step : 0;
      for (x += pixels; x >= width; x -= width) {
        ++y;
      }
    }
  }

  INGOT_NOINLINE void fill_table(std::uint32_t y, std::uint32_t x, std::uint32_t count) const {
    const Axis down = job_.window.y();
    const Axis across = job_.window.x();
    const std::byte* const padding = padding_;
    const std::size_t pixel_bytes = pixel_bytes_;
    const std::size_t column_step = std::size_t{down.size()} * pixels;
    const std::size_t entries = column_step * across.size();
    for (std::uint32_t pixel = 0; pixel < pixels; ++pixel) {
      for (std::uint32_t tap = 0; tap < down.size(); ++tap) {
        const std::uint32_t source = position(down, y, tap);
        const bool has_row = pixel < count && source < job_.input.height;
        const std::uint32_t width = has_row ? job_.input.width : 0;
        const std::byte* row = has_row ? job_.input.template row<std::byte>(source) : padding;
        std::uint32_t column = position(across, x);
        for (std::size_t at = tap * pixels + pixel; at < entries; at += column_step) {
          table_[at] = column < width ? row + column * pixel_bytes : padding;
          column += across.dilation();
        }
      }
      if (Family::taps.depth_group > 1 && entries / pixels != job_.packing.segment_depth()) {
        table_[entries + pixel] = table_[pixel];
      }
      if (++x == job_.output.width) {
        x = 0;
        ++y;
      }
    }
  }

  const Int16Convolution& job_;
  const std::byte** table_;
  std::byte* padding_;
  std::size_t pixel_bytes_;
};

/// Computes a tile's channels from `first` on, one at a time.
template <class Family, class Input>
INGOT_NOINLINE void add_taps_plainly(const Int16Convolution& job, const TapTile& tile,
                                     std::uint32_t first) {
  constexpr catalogue::TapShape shape = Family::taps;
  const Requantiser16 requantise(*job.requantise);
  const std::size_t taps = job.packing.segment_depth();
  const std::size_t output_step = job.output_step();
  for (std::uint32_t channel = first; channel < job.output.channels; ++channel) {
    const Int8Panel panel = job.panel(channel / shape.tile);
    const std::size_t column = channel % shape.tile;
    const std::size_t offset = tile.offset + channel * sizeof(Input);
    Sum sums[shape.pixels];
    INGOT_UNROLL
    for (Sum& sum : sums) {
      sum = static_cast<Sum>(panel.bias[column]);
    }
    const std::int8_t* weights = panel.weights + column * shape.depth_group;
    const std::byte* const* entry = tile.table;
    for (const auto* const end = entry + taps * shape.pixels; entry != end;
         weights += shape.tile * shape.depth_group) {
      INGOT_UNROLL
      for (std::size_t index = 0; index < shape.depth_group * shape.pixels; ++index) {
        sums[index % shape.pixels] += times(weights[index / shape.pixels],
                                            *reinterpret_cast<const Input*>(*entry++ + offset));
      }
    }
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < shape.pixels; ++pixel) {
      if (pixel < tile.pixels) {
        job.store(tile.output + pixel * output_step, channel,
                  requantise(sums[pixel], panel.multipliers[column]));
      }
    }
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
