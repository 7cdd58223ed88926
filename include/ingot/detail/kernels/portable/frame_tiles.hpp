#pragma once

// Fits a frame tile by tile. A tile is `Lanes::count` entries of the table of rows, by as many
// entries of the table of columns as `Lanes::window` has room for. frame_row.hpp shows what `Lanes`
// provides.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ingot/detail/base/fitting.hpp"
#include "ingot/detail/kernels/isa.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// The rows of a plane that make one row of a tile, from the tile's first byte on.
struct RowTaps {
  const std::uint8_t* first;
  std::size_t row_stride;
  const std::uint8_t* weights;
  std::uint32_t count;
};

/// Calls `function` with the count as a type, or with 0 if it is above `most`.
template <std::uint32_t most, class Function>
INGOT_INLINE void with_taps(std::uint32_t count, Function function) {
  if constexpr (most != 0) {
    if (count != most) {
      return with_taps<most - 1>(count, function);
    }
  }
  function(std::integral_constant<std::uint32_t, most>());
}

template <class Lanes>
class FrameTiles {
 public:
  FrameTiles(const Fitting& job, const PlaneRows* planes, const Canvas& canvas)
      : job_(job),
        layout_(layout_of(job.format.pixels)),
        planes_(planes),
        canvas_(canvas),
        plane_count_(layout_.components[job.components() - 1].plane + 1U),
        chunk_(is_rgb565(job.format.pixels) ? 2 * Lanes::chunk : Lanes::chunk) {
    // The three fields of a word take three bytes of the window.
    const std::uint32_t window = Lanes::window / (is_rgb565(job.format.pixels) ? 3 : 2) * 2;
    for (std::uint32_t plane = 0; plane < plane_count_; ++plane) {
      row_bytes_[plane] = plane_row_bytes(job.format, plane);
      room_[plane] = std::min(window, row_bytes_[plane]) / chunk_ * chunk_;
    }
  }

  /// Returns the first of `columns` that it left, because that alone overflows the window.
  std::uint32_t fit(Range rows, Range columns) {
    while (!columns.empty()) {
      Range group{columns.begin, columns.begin + std::min(columns.size(), widest_)};
      while (!choose_bytes(group)) {
        if (group.size() == 1) {
          return group.begin;
        }
        widest_ = group.size() * 3 / 4;
        group.end = group.begin + widest_;
      }
      for (std::uint32_t y = rows.begin; y < rows.end; y += Lanes::count) {
        fit_tile({y, std::min(y + Lanes::count, rows.end)}, group);
      }
      columns.begin = group.end;
    }
    return columns.end;
  }

 private:
  /// Whole chunks that lie within each row; false if they do not fit the window.
  bool choose_bytes(Range columns) {
    for (std::uint32_t plane = 0; plane < plane_count_; ++plane) {
      const Range needed = job_.bytes_under(plane, columns);
      const std::uint32_t size = (needed.size() + chunk_ - 1) & ~(chunk_ - 1);
      if (size > room_[plane]) {
        return false;
      }
      const std::uint32_t begin = std::min(needed.begin, row_bytes_[plane] - size);
      bytes_[plane] = {begin, begin + size};
    }
    return true;
  }

  /// Without those of no weight at either end.
  INGOT_INLINE RowTaps taps_of(std::uint32_t plane, std::uint32_t row) const {
    const Footprints& table = job_.rows[plane == 0 ? 0 : 1];
    const std::uint8_t* entry = table.entry(row);
    const std::uint8_t* weights = entry + Footprints::header_bytes;
    std::uint32_t first = Footprints::first_of(entry);
    std::uint32_t count = table.taps;
    while (weights[count - 1] == 0) {
      --count;
    }
    for (; *weights == 0; ++weights, ++first) {
      --count;
    }
    return {planes_[plane].row(first) + bytes_[plane].begin, planes_[plane].row_stride, weights,
            count};
  }

  void fit_tile(Range rows, Range columns) {
    const PixelFormat format = job_.format.pixels;
    const bool has_fields = is_rgb565(format);
    for (std::uint32_t plane = 0, index = 0; plane < plane_count_; ++plane) {
      const Range bytes = bytes_[plane];
      const std::uint32_t words = bytes.size() / 2;
      for (std::uint32_t lane = 0; lane < rows.size(); ++lane) {
        if (has_fields) {
          lanes_.blend_fields(taps_of(plane, rows.begin + lane), words,
                              format == PixelFormat::rgb565be, lane);
        } else {
          lanes_.blend_down(taps_of(plane, rows.begin + lane), bytes.size(), lane);
        }
      }
      lanes_.finish_window(has_fields ? 3 * words : bytes.size(), rows.size());
      for (; index < job_.components() && layout_.components[index].plane == plane; ++index) {
        const Component component = layout_.components[index];
        // Where sample 0 would lie in the window, which wraps around if that is before it.
        const std::uint32_t origin =
            has_fields ? Lanes::field_origin(index, words) - bytes.begin / 2 * Lanes::field_step
                       : component.offset - bytes.begin;
        lanes_.blend_across(job_.columns[job_.table_of(index)].from(columns.begin), columns.size(),
                            origin, has_fields ? Lanes::field_step : component.step, index);
      }
    }
    lanes_.paint(job_, canvas_, rows, columns);
  }

  Lanes lanes_;
  const Fitting& job_;
  const PixelLayout& layout_;
  const PlaneRows* planes_;
  const Canvas& canvas_;
  std::uint32_t plane_count_;
  std::uint32_t chunk_;
  std::uint32_t widest_ = Lanes::widest;
  std::uint32_t row_bytes_[max_planes] = {};
  std::uint32_t room_[max_planes] = {};
  Range bytes_[max_planes];
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
