#pragma once

// The int16 depthwise convolution of x86, NEON and Helium. An instruction set's
// int16_filter_lanes.hpp has a class `FilterLanes` with:
//
// - `width` channels at a time, as `Values` of 16 bits and as `Totals` of 32, whose order is its
//   own.
// - `load<count>` and `store<count>`, between `Values` and Int16 or Int8. `count` is `width` or 8.
// - `load_totals`, `load_taps` and `add_taps`: the sums of one depth group.
// - `Rounding`, which is `Requantiser16` for the totals of several pixels.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/portable/int16_taps.hpp"
#include "ingot/detail/kernels/this_build.hpp"
#include INGOT_FOLDER(int16_filter_lanes.hpp)

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Calls `compute(first, back)` for each vector of at least a vector's channels. A last one that is
/// not full is moved `back`, so that it ends with the channels. Its leading lanes then have no
/// weights of their own, so it goes before the vector that they belong to.
template <std::uint32_t width, class Compute>
INGOT_INLINE void for_each_tap_vector(std::size_t channels, Compute compute) {
  const std::size_t whole = channels - channels % width;
  std::size_t first = whole == channels ? 0 : whole;
  std::size_t back = (width - channels % width) % width;
  do {
    compute(first, back);
    first = back == 0 ? first + width : 0;
    back = 0;
  } while (first != whole);
}

/// Stores `count` channels of the first `wanted` pixels, which is one or more.
template <std::size_t count, std::size_t pixels>
INGOT_INLINE void store_results(const FilterLanes::Values (&results)[pixels], std::size_t wanted,
                                bool gives_bytes, std::byte* output, std::size_t step,
                                std::size_t channel) {
  const auto store = [&](auto type, std::size_t stored) INGOT_LAMBDA {
    std::byte* to = output + channel * sizeof type;
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      if (pixel == 0 || pixel < stored) {
        FilterLanes::store<count>(reinterpret_cast<decltype(type)*>(to + pixel * step),
                                  results[pixel]);
      }
    }
  };
  if (__builtin_expect(!gives_bytes && wanted >= pixels, 1)) {
    store(std::int16_t(), pixels);
  } else {
    gives_bytes ? store(std::int8_t(), wanted) : store(std::int16_t(), wanted);
  }
}

template <class Input>
class TapVectors {
 public:
  static void run(const Int16Convolution& job, const TapTile& tile) {
    constexpr std::uint32_t least = 8;
    const std::uint32_t channels = job.output.channels;
    if (channels >= width) {
      const TapVectors vectors(job, tile);
      for_each_tap_vector<width>(channels, [&](std::size_t first, std::size_t back) INGOT_LAMBDA {
        vectors.template compute<width>(first, back);
      });
      return;
    }
    std::uint32_t done = 0;
    if constexpr (width > least) {
      if (channels >= least) {
        TapVectors(job, tile).template compute<least>(0, 0);
        done = least;
      }
    }
    if (done != channels) {
      add_taps_plainly<Int16Family, Input>(job, tile, done);
    }
  }

 private:
  using Lanes = FilterLanes;
  static constexpr std::uint32_t width = Lanes::width;
  static constexpr catalogue::TapShape shape = Int16Family::taps;
  static constexpr std::size_t pixels = shape.pixels;
  static constexpr std::size_t group = shape.depth_group;

  INGOT_INLINE TapVectors(const Int16Convolution& job, const TapTile& tile)
      : rounding_(*job.requantise),
        tile_(tile),
        table_end_(tile.table + job.packing.segment_depth() * pixels),
        panels_(job.panels),
        panel_words_(2 * shape.tile + job.packing.segment_depth() * (shape.tile / 4)),
        output_step_(job.output_step()),
        gives_bytes_(job.output.type == Type::Int8) {}

  template <std::size_t count>
  INGOT_INLINE void compute(std::size_t first, std::size_t back) const {
    const std::int32_t* panel = panels_ + first / shape.tile * panel_words_;
    const std::int32_t* bias = panel + first % shape.tile - back;
    const std::int8_t* weights = reinterpret_cast<const std::int8_t*>(panel + 2 * shape.tile) +
                                 first % shape.tile * group - back * group;
    const std::size_t channel = first - back;
    const std::size_t offset = tile_.offset + channel * sizeof(Input);
    Lanes::Totals sums[pixels];
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      sums[pixel] = Lanes::load_totals(bias);
    }
    const std::byte* const* entry = tile_.table;
    do {
      const auto taps = Lanes::load_taps(weights);
      Lanes::Values inputs[pixels][group];
      INGOT_UNROLL
      for (std::size_t index = 0; index < pixels * group; ++index) {
        inputs[index / group][index % group] = Lanes::load<count>(
            reinterpret_cast<const Input*>(entry[index % group * pixels + index / group] + offset));
        if (!Lanes::loads_ahead && index % group == group - 1) {
          Lanes::add_taps(sums[index / group], inputs[index / group], taps);
        }
      }
      INGOT_UNROLL
      for (std::size_t pixel = 0; Lanes::loads_ahead && pixel < pixels; ++pixel) {
        Lanes::add_taps(sums[pixel], inputs[pixel], taps);
      }
      weights += shape.tile * group;
      entry += pixels * group;
    } while (entry != table_end_);
    Lanes::Values results[pixels];
    rounding_(sums, Lanes::load_totals(bias + shape.tile), results);
    store_results<count>(results, tile_.pixels, gives_bytes_, tile_.output, output_step_, channel);
  }

  Lanes::Rounding rounding_;
  TapTile tile_;
  const std::byte* const* table_end_;
  const std::int32_t* panels_;
  std::size_t panel_words_;
  std::size_t output_step_;
  bool gives_bytes_;
};

inline void convolve_depthwise(AnyInt16 /*family*/, const Int16Convolution& job, Range rows) {
  TapTables<Int16Family>::run(job, rows,
                              job.input.type == Type::Int16 ? &TapVectors<std::int16_t>::run
                                                            : &TapVectors<std::int8_t>::run);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
