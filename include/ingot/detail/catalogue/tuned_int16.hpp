#pragma once

// The tuned families of 16-bit activations. They differ in their inner loops, and share two
// methods.
//
// A convolution multiplies blocks of patches. Those of a pointwise one are its input's pixels.
// Others are copied to scratch, a row of the window at a time, from a row that is first staged in
// 16 bits with its padding.
//
// A depthwise one takes a few pixels through all their channels, by a table of where each of their
// taps lies. Padding is one more pixel, in scratch.

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "ingot/detail/catalogue/int16_family.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

struct PatchShape {
  /// Of the packing. A segment is padded to a multiple of `depth_multiple`.
  std::uint32_t tile;
  std::uint32_t depth_group;
  std::uint32_t depth_multiple;
  /// Whether each row of the window is a segment. Otherwise the whole window is one.
  bool has_row_segments;
  /// Patches are copied so many values at a time.
  std::uint32_t run;
  /// Whether Int16 pixels of any depth are patches as they lie, so that they need no scratch.
  bool takes_any_pixels;
};

struct TapShape {
  /// Of the packing.
  std::uint32_t tile;
  std::uint32_t depth_group;
  /// Those that one table serves.
  std::uint32_t pixels;
  std::uint32_t pointer_bytes;
};

/// In cycles, or on a core whose cycles are not estimated, in instructions.
struct Int16Cost {
  double conv_mac;
  /// Where there are too few pixels to share the weights.
  double dense_mac;
  double depthwise_mac;
  /// Of requantising and storing.
  double output;
  /// Of copying one value to a patch.
  double copy;
};

/// A block of patches and the staged row after it. Lengths are in values of 16 bits.
struct PatchLayout {
  INGOT_INLINE PatchLayout(const PatchShape& shape, const Int16Filters& filters)
      : row_length(filters.window.x().size() * filters.channels),
        row_step(shape.has_row_segments ? filters.packing.segment_depth() : row_length),
        step(filters.packing.segments() * filters.packing.segment_depth() +
             (shape.has_row_segments ? 0 : shape.run)),
        pixel_values(step +
                     (filters.reads_in_place && row_length % shape.run == 0 ? 0 : row_length)),
        slack(shape.run) {}

  std::int64_t bytes(std::int64_t pixels) const { return 2 * (pixels * pixel_values + slack); }
  std::uint32_t pixels_in(std::uint32_t bytes) const {
    return (std::max(bytes / 2, slack) - slack) / pixel_values;
  }

  /// Under one row of the window.
  std::uint32_t row_length;
  /// From one such row of a patch to the next, and from one patch to the next.
  std::uint32_t row_step;
  std::uint32_t step;
  /// What a pixel takes of the patches and of the staged row.
  std::uint32_t pixel_values;
  std::uint32_t slack;
};

/// `Family` has `patches` and `taps`, its shapes; `block_pixels`, the pixels that it would have in
/// a block; and `cost_on`.
template <class Family>
struct TunedInt16 : Int16Description<Family> {
  /// The scratch starts with so many bytes, in which the inner loops leave their sums.
  static constexpr std::uint32_t sum_bytes = 0;

  static bool accepts_conv(const Int16Filters& filters) {
    return same_packing(filters.packing, conv_packing(filters.window, filters.channels)) &&
           (needs_no_patches(filters.reads_in_place) ||
            filters.scratch_bytes >=
                Family::sum_bytes + PatchLayout(Family::patches, filters).bytes(1));
  }

  static bool accepts_depthwise(const Int16Filters& filters) {
    return same_packing(filters.packing, depthwise_packing(filters.window)) &&
           filters.scratch_bytes >= depthwise_scratch(filters.packing, filters.channels);
  }

  static Tiling tiling(const Layer& layer, const Target& /*target*/, Preferences preferences) {
    if (layer.is_depthwise) {
      Tiling tiling{depthwise_packing(layer.window)};
      tiling.scratch_bytes = depthwise_scratch(tiling.packing, narrow(layer.filters));
      return tiling;
    }
    Tiling tiling{conv_packing(layer.window, narrow(layer.channels))};
    const bool reads_in_place = layer.is_pointwise && !layer.reads_bytes;
    const PatchLayout layout(
        Family::patches, {layer.window, tiling.packing, narrow(layer.channels), 0, reads_in_place});
    tiling.block = Family::block_pixels(layer, layout, preferences.is_frugal);
    tiling.scratch_bytes =
        needs_no_patches(reads_in_place) ? 0 : Family::sum_bytes + layout.bytes(tiling.block);
    return tiling;
  }

  static double cycles(const Layer& layer, const Target& target, const Tiling& tiling,
                       std::int64_t rows) {
    constexpr std::int64_t sharing_pixels = 4;
    const Int16Cost cost = Family::cost_on(target);
    const schema::Packing& packing = tiling.packing;
    const auto depth = static_cast<double>(packing.segments()) * packing.segment_depth();
    const auto filters = static_cast<double>(round_up(layer.filters, packing.tile()));
    const std::int64_t pixels = rows * layer.width;
    if (layer.is_depthwise) {
      return 2 * call_cycles + static_cast<double>(round_up(pixels, Family::taps.pixels)) *
                                   filters * (depth * cost.depthwise_mac + cost.output);
    }
    const std::int64_t alone = tiling.block < sharing_pixels ? pixels : pixels % sharing_pixels;
    const double macs = static_cast<double>(pixels - alone) * cost.conv_mac +
                        static_cast<double>(alone) * cost.dense_mac;
    const double copying = layer.is_pointwise && !layer.reads_bytes ? 0 : depth * cost.copy;
    return 2 * call_cycles + static_cast<double>(layer.groups) *
                                 (filters * depth * macs +
                                  static_cast<double>(pixels) * (filters * cost.output + copying));
  }

  static constexpr Int16Cost cost_on(const Target& /*target*/) { return Family::cost; }

  /// The table of a depthwise convolution, which follows the sums. The padding's pixel follows it.
  static std::int64_t table_bytes(const schema::Packing& packing) {
    return std::int64_t{packing.segment_depth()} * Family::taps.pixels * Family::taps.pointer_bytes;
  }

 private:
  static constexpr bool needs_no_patches(bool reads_in_place) {
    return Family::patches.takes_any_pixels && reads_in_place;
  }

  static schema::Packing conv_packing(const schema::Window& window, std::uint32_t channels) {
    constexpr PatchShape shape = Family::patches;
    const std::uint32_t rows = window.y().size();
    const std::uint32_t length = (shape.has_row_segments ? 1 : rows) * window.x().size() * channels;
    return {shape.tile, shape.depth_group, shape.has_row_segments ? rows : 1,
            padded_to(length, shape.depth_multiple), 0};
  }

  static schema::Packing depthwise_packing(const schema::Window& window) {
    constexpr TapShape shape = Family::taps;
    return {shape.tile, shape.depth_group, 1, padded_to(tap_count(window), shape.depth_group), 0};
  }

  static std::int64_t depthwise_scratch(const schema::Packing& packing, std::uint32_t channels) {
    return Family::sum_bytes + table_bytes(packing) + 2 * std::int64_t{channels};
  }
};

// x86 and NEON. All the families of either have one packing and one scratch, so each of their
// builds runs the others' plans at full speed.

template <class Family, std::uint32_t width>
struct VectorInt16 : TunedInt16<Family> {
  static constexpr std::uint32_t lanes() { return width; }

  /// A block shares the nearest cache with a panel's weights, and holds whole tiles of any family.
  static std::int64_t block_pixels(const Layer& layer, const PatchLayout& layout, bool is_frugal) {
    constexpr std::int64_t whole_tiles = 24;
    const std::int64_t fitting = layout.pixels_in(is_frugal ? 2 * kib : 16 * kib);
    const std::int64_t least =
        !is_frugal && layout.bytes(whole_tiles) <= 128 * kib ? whole_tiles : 8;
    return std::min(std::max(fitting - fitting % whole_tiles, least), layer.height * layer.width);
  }
};

/// It multiplies pairs of depths, or of taps.
template <class Family, std::uint32_t width>
struct X86Int16 : VectorInt16<Family, width> {
  static constexpr PatchShape patches{16, 2, 2, false, 8, false};
  static constexpr TapShape taps{16, 2, 4, 8};
};

struct Sse2Int16 : X86Int16<Sse2Int16, 4> {
  static constexpr std::string_view name = "SSE2 int16";
  static constexpr Cores cores{"sse2"};
  static constexpr Int16Cost cost{0.09, 0.15, 0.17, 0.9, 0.3};
};

struct Avx2Int16 : X86Int16<Avx2Int16, 8> {
  static constexpr std::string_view name = "AVX2 int16";
  static constexpr Cores cores{"avx2"};
  static constexpr Int16Cost cost{0.04, 0.07, 0.09, 0.4, 0.3};
};

struct Avx512Int16 : X86Int16<Avx512Int16, 16> {
  static constexpr std::string_view name = "AVX-512 int16";
  static constexpr Cores cores{"avx512"};
  static constexpr Int16Cost cost{0.02, 0.04, 0.08, 0.3, 0.3};
};

/// Its packing is the one that SDOT takes.
template <class Family>
struct NeonInt16 : VectorInt16<Family, 4> {
  static constexpr PatchShape patches{16, 4, 8, false, 8, false};
  static constexpr TapShape taps{8, 1, 4, 8};
};

struct Armv7Int16 : NeonInt16<Armv7Int16> {
  static constexpr std::string_view name = "ARMv7 int16";
  static constexpr Cores cores{"armv7"};
  static constexpr Int16Cost cost{0.45, 0.7, 0.8, 2.5, 1};
};

struct Aarch64Int16 : NeonInt16<Aarch64Int16> {
  static constexpr std::string_view name = "AArch64 int16";
  static constexpr Cores cores{"aarch64"};
  /// The Cortex-A72's, or the A53's.
  static constexpr Int16Cost cost_on(const Target& target) {
    return target.pipeline == Pipeline::OutOfOrder ? Int16Cost{0.27, 0.35, 0.35, 1.5, 0.6}
                                                   : Int16Cost{0.305, 0.62, 0.6, 2, 1};
  }
};

/// It splits each input into two bytes, and takes a dot product of each.
struct Aarch64SdotInt16 : NeonInt16<Aarch64SdotInt16> {
  static constexpr std::string_view name = "AArch64 SDOT int16";
  static constexpr Cores cores{"aarch64_dotprod"};
  /// The Cortex-A76's, or the A55's.
  static constexpr Int16Cost cost_on(const Target& target) {
    return target.pipeline == Pipeline::OutOfOrder ? Int16Cost{0.066, 0.12, 0.28, 1.4, 0.6}
                                                   : Int16Cost{0.15, 0.4, 0.55, 2.6, 1.5};
  }
};

// Cortex-M.

template <class Family>
struct CortexMInt16 : TunedInt16<Family> {
  static constexpr std::uint32_t lanes() { return 1; }

  static std::int64_t block_pixels(const Layer& layer, const PatchLayout& layout, bool is_frugal) {
    return std::clamp<std::int64_t>(layout.pixels_in(is_frugal ? 512 : 2 * kib), 1, layer.width);
  }
};

struct ThumbInt16 : CortexMInt16<ThumbInt16> {
  static constexpr std::string_view name = "Thumb int16";
  static constexpr Cores cores{"thumb"};
  static constexpr PatchShape patches{4, 1, 1, false, 1, true};
  static constexpr TapShape taps{4, 1, 4, 4};
  static constexpr Int16Cost cost{6, 6, 8, 80, 10};
};

/// Its convolution has the packing and the inner loops of the int8 one.
struct DspInt16 : CortexMInt16<DspInt16> {
  static constexpr std::string_view name = "DSP int16";
  static constexpr Cores cores{"dsp"};
  static constexpr PatchShape patches{2, 1, 2, true, 2, false};
  static constexpr TapShape taps{2, 2, 4, 4};
  static constexpr Int16Cost cost{1.18, 1.85, 2.5, 16, 6};
  static constexpr std::uint32_t sum_bytes = 512;
  static constexpr std::uint32_t tile_pixels = 4;

  /// Whether the columns of several rows can go through the 3x3 kernel as one stream. Each then
  /// takes so many bytes of the scratch, in place of the sums and the table.
  static bool can_stream(const schema::Window& window, std::int64_t channels) {
    return window.y().size() == 3 && window.x().size() == 3 && window.x().stride() == 1 &&
           window.x().dilation() == 1 && channels % 2 == 0;
  }
  static constexpr std::uint32_t stream_column_bytes = 32;

  static Tiling tiling(const Layer& layer, const Target& target, Preferences preferences) {
    Tiling tiling = CortexMInt16::tiling(layer, target, preferences);
    if (layer.is_depthwise && !preferences.is_frugal && can_stream(layer.window, layer.filters)) {
      const std::int64_t columns = layer.height * (layer.width + 2);
      tiling.scratch_bytes =
          std::max(tiling.scratch_bytes,
                   std::min<std::int64_t>(round_up(columns, 4), 64) * stream_column_bytes +
                       2 * layer.filters);
    }
    return tiling;
  }

  /// Four pixels at once are a third faster, which is worth a few times a row of the output.
  static std::int64_t block_pixels(const Layer& layer, const PatchLayout& layout, bool is_frugal) {
    const std::int64_t affordable = std::max(8 * kib, 2 * layer.width * layer.filters);
    return layer.height * layer.width >= tile_pixels &&
                   (!is_frugal || layout.bytes(tile_pixels) <= affordable)
               ? tile_pixels
               : 1;
  }
};

struct HeliumInt16 : CortexMInt16<HeliumInt16> {
  static constexpr std::string_view name = "Helium int16";
  static constexpr Cores cores{"helium"};
  static constexpr std::uint32_t lanes() { return 4; }
  static constexpr PatchShape patches{4, 8, 8, false, 8, true};
  static constexpr TapShape taps{8, 1, 2, 4};
  static constexpr Int16Cost cost{0.31, 0.31, 1.25, 4.2, 2};
};

}  // namespace ingot::INGOT_DETAIL::catalogue
