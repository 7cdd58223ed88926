#pragma once

// Cuts a range of output rows into blocks that fit the scratch, and stages the input of each as
// catalogue/dot_product_int8.hpp describes. The kernels then meet no edges, rings or tails, and
// nothing is read past an operand's end.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ingot/detail/catalogue/dot_product_int8.hpp"
#include "ingot/detail/kernels/portable/int8_filters.hpp"
#include "ingot/detail/kernels/simd/int8_lanes.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Output pixels, and where their windows start. Steps are in staged values.
struct Block {
  Range rows;
  Range columns;
  const Staged* input;
  /// From one output pixel to the next, from one tap to the next along a row, and so on.
  std::size_t pixel_step;
  std::size_t tap_step;
  std::size_t band_step;
  std::size_t row_step;
};

/// `ways` input rows go into one band. `sharing` output rows, which must then be one tap apart,
/// read the same bands.
template <std::size_t ways>
class Stager {
 public:
  Stager(const Int8Convolution& job, Range channels, std::uint32_t sharing = 1)
      : job_(job),
        sharing_(sharing),
        channels_(channels),
        staging_(job.window, channels.size(), ways != 1),
        scratch_(job.scratch_as<Staged>().data()),
        room_(static_cast<std::uint32_t>(job.scratch_as<Staged>().size()) -
              catalogue::Staging::slack) {
    store_vector(plain_border_, Chunk{} + job.border[0]);
  }

  template <class Kernel>
  void for_each_block(Range rows, Kernel kernel) const {
    const std::uint32_t width = job_.output.width;
    std::uint32_t most_columns = width;
    std::uint32_t most_rows = room_ / staging_.row_values(width);
    if (most_rows == 0) {
      const std::uint32_t span = room_ / (staging_.bands * staging_.pixel_values);
      most_columns = (span - extent(staging_.x)) / staging_.x.stride() + 1;
      most_columns -= most_columns > 4 ? most_columns % 4 : 0;
      most_rows = 1;
    }
    most_rows *= sharing_;
    for (std::uint32_t y = rows.begin; y < rows.end; y += most_rows) {
      for (std::uint32_t x = 0; x < width; x += most_columns) {
        kernel(
            stage({y, std::min(y + most_rows, rows.end)}, {x, std::min(x + most_columns, width)}));
      }
    }
  }

 private:
  static constexpr std::size_t chunk = sizeof(Chunk);

  /// Bytes to read, or one chunk to read again and again.
  struct Source {
    const std::int8_t* first;
    bool advances;
  };

  INGOT_NOINLINE Block stage(Range rows, Range columns) const {
    const Axis& down = job_.window.y();
    const std::uint32_t span = inputs_under(staging_.x, columns.size());
    const std::uint32_t start = columns.begin * staging_.x.stride();
    const std::uint32_t before = std::min(span, std::max(staging_.x.pad(), start) - start);
    const std::uint32_t first = std::min(start + before - staging_.x.pad(), job_.input.width);
    const std::uint32_t inside = std::min(span - before, job_.input.width - first);
    const std::size_t pixel = staging_.pixel_values;
    const std::int8_t* const outside[ways] = {};
    Staged* band = scratch_;
    for (std::uint32_t y = rows.begin; y < rows.end; y += sharing_) {
      const std::uint32_t last_tap = down.size() + std::min(sharing_, rows.end - y) - 2;
      for (std::uint32_t tap = 0; tap < down.size(); tap += ways, band += span * pixel) {
        const std::int8_t* sources[ways];
        for (std::uint32_t way = 0; way < ways; ++way) {
          // Weights past the window's last row are zero, so any row will do for them.
          const std::uint32_t row = position(down, y, std::min(tap + way, last_tap));
          sources[way] = row < job_.input.height
                             ? job_.input.pixel<std::int8_t>(row, first) + channels_.begin
                             : nullptr;
        }
        stage_pixels(outside, before, band);
        stage_pixels(sources, inside, band + before * pixel);
        stage_pixels(outside, span - before - inside, band + (before + inside) * pixel);
      }
    }
    return {rows,
            columns,
            scratch_,
            pixel * staging_.x.stride(),
            pixel * staging_.x.dilation(),
            span * pixel,
            staging_.bands * pixel * span};
  }

  /// A null row is padding. It may write past its pixels, so go from left to right.
  INGOT_INLINE void stage_pixels(const std::int8_t* const (&rows)[ways], std::size_t pixels,
                                 Staged* to) const {
    const std::size_t channels = channels_.size();
    const bool has_plain_border = job_.border_step == 0;
    bool is_one_run = true;
    Source sources[ways];
    INGOT_UNROLL
    for (std::size_t way = 0; way < ways; ++way) {
      is_one_run = is_one_run &&
                   (rows[way] == nullptr ? has_plain_border : job_.input.pixel_stride == channels);
      sources[way] = rows[way] != nullptr ? Source{rows[way], true}
                     : has_plain_border   ? Source{plain_border_, false}
                                          : Source{job_.border + channels_.begin, true};
    }
    const auto flip = static_cast<std::int8_t>(Int8Family::staged_offset ^
                                               (rows[0] == nullptr ? 0 : job_.sign_flip()));
    const std::size_t run = is_one_run ? pixels : 1;
    for (std::size_t pixel = 0; pixel < pixels; pixel += run) {
      stage_run(sources, run * channels, Chunk{} + flip, to + pixel * channels * ways);
      INGOT_UNROLL
      for (std::size_t way = 0; way < ways; ++way) {
        sources[way].first +=
            rows[way] == nullptr || pixel + run == pixels ? 0 : job_.input.pixel_stride;
      }
    }
  }

  static INGOT_INLINE void stage_run(const Source (&sources)[ways], std::size_t count, Chunk flip,
                                     Staged* to) {
    const auto put = [&](std::size_t at, auto read) INGOT_LAMBDA {
      if constexpr (ways == 1) {
        store_staged(to + at, read(0) ^ flip);
      } else {
        // Only a convolution reads UInt8, so here the flip is known.
        constexpr auto known = static_cast<std::int8_t>(Int8Family::staged_offset);
        store_staged(to + at * ways, read(0) ^ known, read(1) ^ known, read(2) ^ known,
                     read(3) ^ known);
      }
    };
    if (count < chunk) {
      put(0, [&](std::size_t way) INGOT_LAMBDA { return load_chunk(sources[way].first, count); });
      return;
    }
    const std::int8_t* next[ways];
    INGOT_UNROLL
    for (std::size_t way = 0; way < ways; ++way) {
      next[way] = sources[way].first;
    }
    for (std::size_t at = 0; at < count - chunk; at += chunk) {
      put(at, [&](std::size_t way) INGOT_LAMBDA {
        const auto bytes = load_vector<Chunk>(next[way]);
        next[way] += sources[way].advances ? chunk : 0;
        return bytes;
      });
    }
    put(count - chunk, [&](std::size_t way) INGOT_LAMBDA {
      return load_vector<Chunk>(sources[way].first + (sources[way].advances ? count - chunk : 0));
    });
  }

  const Int8Convolution& job_;
  std::uint32_t sharing_;
  Range channels_;
  catalogue::Staging staging_;
  Staged* scratch_;
  std::uint32_t room_;
  std::int8_t plain_border_[chunk];
};

/// The packed filters from some filter on, a vector at a time. Several vectors either share a
/// panel or are each a whole one.
struct VectorFilters {
  const std::int32_t* bias_words;
  const std::int8_t* first_weights;
  /// From panel to panel.
  std::size_t panel_words;
  /// The first filter's channel in the output, and how many filters there are.
  std::uint32_t first;
  std::uint32_t count;

  INGOT_INLINE std::size_t words_to(std::size_t vector) const {
    return vector * (lanes == vector_tile ? panel_words : lanes);
  }
  INGOT_INLINE Words bias(std::size_t vector) const {
    return load_vector<Words>(bias_words + words_to(vector));
  }
  INGOT_INLINE Words multipliers(std::size_t vector) const {
    return load_vector<Words>(bias_words + vector_tile + words_to(vector));
  }
  INGOT_INLINE Factors weights(const std::int8_t* group, std::size_t vector) const {
    return load_weights(group + 4 * words_to(vector));
  }
};

/// Calls `kernel(vectors, filters)` for each slice of a group's filters, where `vectors` is an
/// integral constant: `most` while so many are left, and then ever fewer.
template <std::size_t most, class Kernel>
INGOT_INLINE void for_each_slice(const Int8Convolution& job, std::uint32_t group, Kernel kernel,
                                 std::uint32_t filter = 0) {
  const std::uint32_t filters = job.group_filters();
  const std::size_t words = panel_words(job.packing);
  const std::int32_t* panels =
      job.panels + std::size_t{group} * ((filters - 1) / vector_tile + 1) * words;
  for (; filter + (most == 1 ? 1 : most * lanes) <= filters; filter += most * lanes) {
    const std::int32_t* bias = panels + filter / vector_tile * words + filter % vector_tile;
    kernel(std::integral_constant<std::size_t, most>(),
           VectorFilters{bias,
                         reinterpret_cast<const std::int8_t*>(bias + 2 * std::size_t{vector_tile}),
                         words, group * filters + filter,
                         std::min<std::uint32_t>(most * lanes, filters - filter)});
  }
  if constexpr (most > 1) {
    for_each_slice<most / 2>(job, group, kernel, filter);
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
