#pragma once

// An affine warp of a frame, a stretch of one row at a time.
//
// Each plane is sampled at its own resolution, with chroma in the middle of the pixels that share
// it. A pixel is the mean of a grid of bilinear samples that covers its area, at most 1.25 cells
// apart, so shrinking does not alias. All of it is in integers.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/colour.hpp"
#include "ingot/detail/base/pixel_layout.hpp"
#include "ingot/detail/kernels/simd/warp_taps.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// No corner of a warp may lie further from the frame's origin, or positions would wrap.
inline constexpr std::int32_t max_warp_reach = 32000;

/// With 16 bits of fraction.
struct WarpVector {
  std::int64_t x = 0;
  std::int64_t y = 0;
};

/// Where the result's top left corner lies, and how far it is to the next column and the next row.
struct WarpMap {
  WarpVector origin;
  WarpVector across;
  WarpVector down;
};

class WarpRows {
 public:
  WarpRows(const FrameFormat& format, const Planes& planes, const WarpMap& map,
           std::uint32_t components)
      : components_(components) {
    const PixelLayout layout = layout_of(format.pixels);
    const bool has_luma = is_yuv(format.pixels);
    for (std::uint32_t first = 0; first < components_;) {
      const bool is_chroma = has_luma && first != 0;
      const Component component = layout.components[first];
      const Image& image = planes[component.plane];
      Pass& pass = passes_[pass_count_++];
      choose_kernel(format.pixels, is_chroma, pass);
      pass.first = first;
      pass.is_reversed = component.offset > layout.components[first + pass.channels - 1].offset;
      pass.plane = {image.row<std::byte>(0), image.row_stride,
                    is_chroma ? (format.width + 1) / 2 : format.width, image.height,
                    static_cast<std::uint8_t>(is_chroma                        ? 128
                                              : has_luma && !format.full_range ? 16
                                                                               : 0)};
      const auto in_cells = [&](WarpVector vector) {
        return WarpVector{vector.x / (is_chroma ? 2 : 1),
                          vector.y / (is_chroma && is_planar(format.pixels) ? 2 : 1)};
      };
      lay_grid({in_cells(map.origin), in_cells(map.across), in_cells(map.down)}, pass);
      first += pass.channels;
    }
  }

  /// Computes up to `max_warp_line` pixels of a row, from `column` on. Each component's blends
  /// lie `max_warp_line` after those of the one before.
  void blend(std::uint32_t row, std::uint32_t column, std::uint32_t count,
             std::int16_t* blends) const {
    const std::size_t all = std::size_t{components_} * max_warp_line;
    std::fill_n(blends, all, 0);
    for (std::uint32_t index = 0; index < pass_count_; ++index) {
      const Pass& pass = passes_[index];
      WarpLine line{{}, pass.across.pixel, count};
      for (std::uint32_t channel = 0; channel < pass.channels; ++channel) {
        const std::size_t component =
            pass.first + (pass.is_reversed ? pass.channels - 1 - channel : channel);
        line.sums[channel] = reinterpret_cast<std::uint16_t*>(blends + component * max_warp_line);
      }
      const WarpPosition corner =
          pass.start.after(row, pass.down.pixel).after(column, pass.across.pixel);
      const std::uint32_t samples = pass.across.samples * pass.down.samples;
      for (std::uint32_t sample = 0; sample < samples; ++sample) {
        line.start = corner.after(sample / pass.across.samples, pass.down.sample)
                         .after(sample % pass.across.samples, pass.across.sample);
        line.weight = static_cast<std::uint16_t>(whole_weight * (sample + 1) / samples -
                                                 whole_weight * sample / samples);
        pass.add(pass.plane, line);
      }
    }
    for (std::int16_t* sums = blends; sums != blends + all; sums += max_warp_line) {
      for (std::size_t x = 0; x < max_warp_line; ++x) {
        sums[x] = static_cast<std::int16_t>(blend_start + static_cast<std::uint16_t>(sums[x]) /
                                                              (whole_weight / blend_one));
      }
    }
  }

 private:
  static constexpr int whole_weight = 256;
  static constexpr std::int64_t one_cell = 1 << 16;

  struct Axis {
    WarpPosition pixel;
    WarpPosition sample;
    std::uint32_t samples = 1;
  };

  /// The components that one plane's cells hold together.
  struct Pass {
    void (*add)(const WarpPlane&, const WarpLine&) = nullptr;
    std::uint32_t first = 0;
    std::uint32_t channels = 0;
    bool is_reversed = false;
    WarpPlane plane;
    WarpPosition start;
    Axis across;
    Axis down;
  };

  template <class Cells>
  static void use(Pass& pass) {
    pass.add = add_samples<Cells>;
    pass.channels = Cells::channels;
  }

  static void choose_kernel(PixelFormat format, bool is_chroma, Pass& pass) {
    switch (format) {
      case PixelFormat::rgb:
      case PixelFormat::bgr:
        return use<ByteCells<3, 3>>(pass);
      case PixelFormat::rgba:
      case PixelFormat::bgra:
        return use<ByteCells<4, 3>>(pass);
      case PixelFormat::argb:
      case PixelFormat::abgr:
        return use<ByteCells<4, 3, 1>>(pass);
      case PixelFormat::rgb565:
        return use<Rgb565Cells<false>>(pass);
      case PixelFormat::rgb565be:
        return use<Rgb565Cells<true>>(pass);
      case PixelFormat::yuyv:
        return is_chroma ? use<ByteCells<4, 2, 1, 2>>(pass) : use<ByteCells<2, 1>>(pass);
      case PixelFormat::uyvy:
        return is_chroma ? use<ByteCells<4, 2, 0, 2>>(pass) : use<ByteCells<2, 1, 1>>(pass);
      case PixelFormat::nv12:
      case PixelFormat::nv21:
        return is_chroma ? use<ByteCells<2, 2>>(pass) : use<ByteCells<1, 1>>(pass);
      case PixelFormat::grey:
      case PixelFormat::i420:
        return use<ByteCells<1, 1>>(pass);
    }
  }

  static WarpPosition part_of(WarpVector vector, std::int64_t parts) {
    return {static_cast<std::uint32_t>(vector.x / parts),
            static_cast<std::uint32_t>(vector.y / parts)};
  }

  static Axis divide(WarpVector pixel) {
    // With more, a sample could have no weight.
    constexpr std::uint32_t most_samples = 16;
    constexpr std::int64_t widest_gap = one_cell * 5 / 4;
    const auto square = [](std::int64_t length) { return (length / 256) * (length / 256); };
    std::uint32_t samples = 1;
    while (samples < most_samples &&
           square(samples * widest_gap) < square(pixel.x) + square(pixel.y)) {
      ++samples;
    }
    return {part_of(pixel, 1), part_of(pixel, samples), samples};
  }

  static void lay_grid(const WarpMap& map, Pass& pass) {
    pass.across = divide(map.across);
    pass.down = divide(map.down);
    pass.start = part_of({map.origin.x - one_cell / 2, map.origin.y - one_cell / 2}, 1)
                     .after(1, part_of(map.across, 2 * std::int64_t{pass.across.samples}))
                     .after(1, part_of(map.down, 2 * std::int64_t{pass.down.samples}));
  }

  std::array<Pass, 3> passes_{};
  std::uint32_t pass_count_ = 0;
  std::uint32_t components_;
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
