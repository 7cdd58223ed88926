#pragma once

// Frames of noise, and their colours as the formats' definitions give them.

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string_view>
#include <vector>

#include "ingot/frame.hpp"

namespace ingot::testing {

inline constexpr PixelFormat all_formats[] = {
    PixelFormat::grey,     PixelFormat::rgb,  PixelFormat::bgr,  PixelFormat::rgba,
    PixelFormat::bgra,     PixelFormat::argb, PixelFormat::abgr, PixelFormat::rgb565,
    PixelFormat::rgb565be, PixelFormat::yuyv, PixelFormat::uyvy, PixelFormat::nv12,
    PixelFormat::nv21,     PixelFormat::i420};

/// Red, green, blue and grey, not yet clamped.
using Colour = std::array<double, 4>;

/// Each plane is an allocation of just its size, so that a sanitizer sees any read beyond it.
class NoisyFrame {
 public:
  /// `padding` bytes follow every row but a plane's last.
  explicit NoisyFrame(const FrameFormat& format, std::size_t padding = 0)
      : frame_{format, {}}, name_(name_of(format.pixels)) {
    const std::size_t pairs = (format.width + 1) / 2;
    const bool is_420 = name_ == "i420" || name_[0] == 'n';
    row_bytes_[0] = is_420 || name_ == "grey" ? format.width
                    : is_422()                ? 4 * pairs
                                              : format.width * (is_565() ? 2 : name_.size());
    row_bytes_[1] = name_ == "i420" ? pairs : is_420 ? 2 * pairs : 0;
    row_bytes_[2] = name_ == "i420" ? pairs : 0;
    std::minstd_rand random(format.width);
    for (std::size_t plane = 0; plane < max_planes && row_bytes_[plane] != 0; ++plane) {
      const std::size_t rows = plane == 0 ? format.height : (format.height + 1) / 2;
      bytes_[plane].resize(rows * (row_bytes_[plane] + padding) - padding);
      for (std::byte& byte : bytes_[plane]) {
        byte = static_cast<std::byte>(random() >> 8U);
      }
      frame_.planes[plane] = {bytes_[plane], row_bytes_[plane] + padding};
    }
  }
  NoisyFrame(const NoisyFrame&) = delete;
  NoisyFrame& operator=(const NoisyFrame&) = delete;

  const Frame& frame() const { return frame_; }

  /// In one buffer, as V4L2 lays it out for luma with that padding.
  std::vector<std::byte> joined(std::size_t padding = 0) const {
    std::vector<std::byte> all;
    for (std::size_t plane = 0; plane < max_planes; ++plane) {
      const std::size_t gap = plane != 0 && name_ == "i420" ? padding / 2 : padding;
      for (std::size_t at = 0; at < bytes_[plane].size(); at += frame_.planes[plane].row_stride) {
        all.insert(all.end(), &bytes_[plane][at], &bytes_[plane][at] + row_bytes_[plane]);
        all.resize(all.size() + gap);
      }
    }
    return all;
  }

  Colour colour(std::size_t x, std::size_t y) const {
    if (name_ == "grey") {
      return of_rgb(at(0, y, x), at(0, y, x), at(0, y, x));
    }
    if (is_565()) {
      const bool is_big = name_ == "rgb565be";
      const int bits = at(0, y, 2 * x + (is_big ? 0 : 1)) << 8 | at(0, y, 2 * x + (is_big ? 1 : 0));
      return of_rgb((bits >> 11) * 255.0 / 31, (bits >> 5 & 63) * 255.0 / 63,
                    (bits & 31) * 255.0 / 31);
    }
    if (is_422()) {
      return of_yuv(at(0, y, 2 * x + name_.find('y')), at(0, y, x / 2 * 4 + name_.find('u')),
                    at(0, y, x / 2 * 4 + name_.find('v')));
    }
    if (name_ == "i420") {
      return of_yuv(at(0, y, x), at(1, y / 2, x / 2), at(2, y / 2, x / 2));
    }
    if (name_[0] == 'n') {
      const std::size_t u = name_ == "nv12" ? 0 : 1;
      return of_yuv(at(0, y, x), at(1, y / 2, x / 2 * 2 + u), at(1, y / 2, x / 2 * 2 + 1 - u));
    }
    const auto named = [&](char letter) { return at(0, y, x * name_.size() + name_.find(letter)); };
    return of_rgb(named('r'), named('g'), named('b'));
  }

 private:
  bool is_565() const { return name_.find("565") != std::string_view::npos; }
  bool is_422() const { return name_ == "yuyv" || name_ == "uyvy"; }

  int at(std::size_t plane, std::size_t y, std::size_t byte) const {
    return static_cast<int>(bytes_[plane][y * frame_.planes[plane].row_stride + byte]);
  }

  static Colour of_rgb(double red, double green, double blue) {
    return {red, green, blue, 0.299 * red + 0.587 * green + 0.114 * blue};
  }

  /// With the factors as the recommendations' inverse matrices have them.
  Colour of_yuv(int y, int u, int v) const {
    const bool is_full = frame_.format.full_range;
    const double luma = is_full ? y : (y - 16) * 255.0 / 219;
    const double blue = (u - 128) * (is_full ? 1 : 255.0 / 224);
    const double red = (v - 128) * (is_full ? 1 : 255.0 / 224);
    return frame_.format.matrix == YuvMatrix::bt709
               ? Colour{luma + 1.5748 * red, luma - 0.187324 * blue - 0.468124 * red,
                        luma + 1.8556 * blue, luma}
               : Colour{luma + 1.402 * red, luma - 0.344136 * blue - 0.714136 * red,
                        luma + 1.772 * blue, luma};
  }

  Frame frame_;
  std::string_view name_;
  std::size_t row_bytes_[max_planes];
  std::vector<std::byte> bytes_[max_planes];
};

}  // namespace ingot::testing
