#pragma once

// The int16 convolution of x86 and NEON: a register tile of a few patches by one or two vectors of
// filters. It uses the `FilterLanes` of simd/int16_depthwise.hpp, and a class `PatchProducts` from
// the instruction set's int16_products.hpp, with:
//
// - `most_vectors`, and `pixels(vectors)`: its tiles.
// - `in_place_multiple`, as portable/int16_patches.hpp has it.
// - `prepared(block, depth)`: the block in the form that it multiplies.
// - `Slice<vectors>`, made of so many vectors of filters for a block. Its `multiply` gives their
//   sums in the filters' order, from which `FilterLanes::reordered` leads to its own.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/portable/int16_patches.hpp"
#include "ingot/detail/kernels/simd/moves.hpp"
#include INGOT_FOLDER(int16_products.hpp)

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Copies fewer than 64 bytes of each of so many pixels.
INGOT_NOINLINE inline void store_parts(const void* from, std::size_t from_step, std::size_t pixels,
                                       std::size_t bytes, std::byte* to, std::size_t to_step) {
  const auto* source = static_cast<const std::byte*>(from);
  INGOT_UNROLL
  for (std::size_t piece = 32; piece != 0; piece /= 2) {
    if ((bytes & piece) != 0) {
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        std::memcpy(to + pixel * to_step, source + pixel * from_step, piece);
      }
      source += piece;
      to += piece;
    }
  }
}

/// So many vectors of filters over one block. Only the last may be short.
template <std::size_t vectors>
class PatchSlice {
 public:
  static INGOT_NOINLINE void run(const Int16Convolution& job, const PatchBlock& block,
                                 std::uint32_t first, std::uint32_t count, std::size_t depth) {
    constexpr catalogue::PatchShape shape = Int16Family::patches;
    const std::size_t words = 2 * shape.tile + job.packing.segment_depth() * (shape.tile / 4);
    Int8Panel filters[vectors];
    INGOT_UNROLL
    for (std::size_t vector = 0; vector < vectors; ++vector) {
      const std::size_t filter = first + vector * width;
      const std::int32_t* panel = block.panels + filter / shape.tile * words;
      const std::size_t column = filter % shape.tile;
      filters[vector] = {panel + column, panel + shape.tile + column,
                         reinterpret_cast<const std::int8_t*>(panel + 2 * shape.tile) +
                             column * shape.depth_group};
    }
    const PatchSlice slice(job, block, filters, count, depth);
    slice.template compute_all<PatchProducts::pixels(vectors)>(
        block.first, block.output + first * size_of(job.output.type), block.pixels);
  }

 private:
  using Lanes = FilterLanes;
  static constexpr std::size_t width = Lanes::width;

  INGOT_INLINE PatchSlice(const Int16Convolution& job, const PatchBlock& block,
                          const Int8Panel (&filters)[vectors], std::size_t count, std::size_t depth)
      : products_(filters, depth, block.pixels, job.pipeline),
        rounding_(job.rule()),
        last_count_(count - (vectors - 1) * width),
        step_(block.step),
        output_step_(job.output_step()),
        output_type_(job.output.type) {
    INGOT_UNROLL
    for (std::size_t vector = 0; vector < vectors; ++vector) {
      multipliers_[vector] = Lanes::load_totals(filters[vector].multipliers);
    }
  }

  template <std::size_t pixels>
  INGOT_INLINE void compute_all(const std::int16_t* patches, std::byte* output,
                                std::size_t left) const {
    while (left >= pixels) {
      Lanes::Totals sums[vectors][pixels];
      products_.multiply(patches, step_, sums);
      INGOT_UNROLL
      for (std::size_t vector = 0; vector < vectors; ++vector) {
        finish(sums[vector], vector, output);
      }
      left -= pixels;
      if (left == 0) {
        return;
      }
      patches += pixels * step_;
      output += pixels * output_step_;
    }
    if constexpr (pixels > 1) {
      compute_all<(pixels > 4 ? 4 : 1)>(patches, output, left);
    }
  }

  template <std::size_t pixels>
  INGOT_INLINE void finish(Lanes::Totals (&sums)[pixels], std::size_t vector,
                           std::byte* output) const {
    const std::size_t count = vector + 1 == vectors ? last_count_ : width;
    if (__builtin_expect(output_type_ == Type::Int32, 0)) {
      store<Sum, pixels>(output, vector, count, [&](Sum* to, std::size_t pixel) INGOT_LAMBDA {
        Lanes::store_totals(to, sums[pixel]);
      });
      return;
    }
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      sums[pixel] = Lanes::reordered(sums[pixel]);
    }
    Lanes::Values results[pixels];
    rounding_(sums, multipliers_[vector], results);
    const auto write = [&](auto* to, std::size_t pixel)
                           INGOT_LAMBDA { Lanes::store<width>(to, results[pixel]); };
    __builtin_expect(output_type_ == Type::Int16, 1)
        ? store<std::int16_t, pixels>(output, vector, count, write)
        : store<std::int8_t, pixels>(output, vector, count, write);
  }

  /// `write(to, pixel)` stores a whole vector.
  template <class Output, std::size_t pixels, class Write>
  INGOT_INLINE void store(std::byte* output, std::size_t vector, std::size_t count,
                          Write write) const {
    output += vector * width * sizeof(Output);
    Output spare[pixels][width];
    const bool is_whole = count == width;
    std::byte* to = is_whole ? output : reinterpret_cast<std::byte*>(spare);
    const std::size_t step = is_whole ? output_step_ : sizeof spare[0];
    INGOT_UNROLL
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      write(reinterpret_cast<Output*>(to + pixel * step), pixel);
    }
    if (__builtin_expect(!is_whole, 0)) {
      store_parts(spare, step, pixels, count * sizeof(Output), output, output_step_);
    }
  }

  PatchProducts::Slice<vectors> products_;
  Lanes::Rounding rounding_;
  Lanes::Totals multipliers_[vectors];
  std::size_t last_count_;
  std::size_t step_;
  std::size_t output_step_;
  Type output_type_;
};

struct VectorPatchLoops : PlainCopies {
  using Family = Int16Family;
  static constexpr std::uint32_t in_place_multiple = PatchProducts::in_place_multiple;

  static INGOT_INLINE void copy(const std::int16_t* from, std::size_t count, std::int16_t* to) {
    if (count < run) {
      PlainCopies::copy(from, count, to);
      return;
    }
    in_runs(count,
            [&](std::size_t at) INGOT_LAMBDA { run_at(to + at).value = run_at(from + at).value; });
  }

  static INGOT_INLINE void widen(const std::int8_t* from, std::size_t count, std::int8_t flip,
                                 std::int16_t* to) {
    constexpr std::size_t width = FilterLanes::width;
    if (count < width) {
      PlainCopies::widen(from, count, flip, to);
      return;
    }
    const FilterLanes::Values flips = FilterLanes::Values{} + flip;
    in_runs<width>(count, [&](std::size_t at) INGOT_LAMBDA {
      FilterLanes::store<width>(to + at, FilterLanes::load<width>(from + at) ^ flips);
    });
  }

  static INGOT_INLINE void spread(const WindowRuns runs, const PatchBlock& block, std::size_t pixel,
                                  std::size_t offset) {
    const std::size_t step = block.scratch_step;
    std::int16_t* const first = block.scratch + pixel * step + offset;
    // Two runs at a time. A last odd one is taken twice over.
    const std::size_t last = (runs.length - 1) / run * run;
    for (std::size_t at = 0; at <= last; at += 2 * run) {
      const std::size_t next = at == last ? 0 : run;
      const std::int16_t* from = runs.first + at;
      std::int16_t* to = first + at;
      for (std::size_t index = 0; index < runs.count; ++index) {
        const Quad low = run_at(from + index * runs.step).value;
        const Quad high = run_at(from + index * runs.step + next).value;
        run_at(to + index * step).value = low;
        run_at(to + index * step + next).value = high;
      }
    }
  }

  static void multiply(const Int16Convolution& job, const PatchBlock& given) {
    constexpr std::uint32_t width = FilterLanes::width;
    constexpr std::uint32_t most = PatchProducts::most_vectors * width;
    const std::size_t depth = padded_to(
        job.window.y().size() * job.window.x().size() * job.group_channels(), in_place_multiple);
    const PatchBlock block = PatchProducts::prepared(given, depth);
    for (std::uint32_t first = 0, filters = job.group_filters(); first < filters; first += most) {
      const std::uint32_t count = std::min(most, filters - first);
      if constexpr (most > width) {
        if (count > width) {
          PatchSlice<PatchProducts::most_vectors>::run(job, block, first, count, depth);
          continue;
        }
      }
      PatchSlice<1>::run(job, block, first, count, depth);
    }
  }

 private:
  static constexpr std::size_t run = Family::patches.run;
  static_assert(sizeof(Quad) == 2 * run);

  static INGOT_INLINE UnalignedQuad& run_at(std::int16_t* first) {
    return *reinterpret_cast<UnalignedQuad*>(first);
  }
  static INGOT_INLINE const UnalignedQuad& run_at(const std::int16_t* first) {
    return *reinterpret_cast<const UnalignedQuad*>(first);
  }

  /// The last run overlaps the one before it.
  template <std::size_t length = run, class Move>
  static INGOT_INLINE void in_runs(std::size_t count, Move move) {
    for (std::size_t at = 0; at + length < count; at += length) {
      move(at);
    }
    move(count - length);
  }
};

inline void convolve(AnyInt16 /*family*/, const Int16Convolution& job, Range rows) {
  PatchConvolution<VectorPatchLoops>::run(job, rows);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
