// Fills a model's image input from a picture of any size.
//
//     using namespace ingot::vision;
//     void fill(const Picture& picture, const InputFormat& format, float* input) {
//       resample(picture, letterbox(picture.size, format.size), format, input);
//     }
//
// Every value of the input is written, and it may not overlap the picture.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ingot/vision/geometry.hpp"

namespace ingot::vision {

/// Bytes in the caller's memory, a pixel's channels side by side.
struct Picture {
  const std::uint8_t* pixels = nullptr;
  Size size;
  int channels = 3;            ///< 1 for grey, 3 for RGB, or 4 for RGB and an ignored byte.
  std::size_t row_stride = 0;  ///< Bytes from one row to the next.
};

/// The channels of a model's image, in order.
enum class Colours : std::uint8_t { grey, rgb, bgr };
/// Whether an image is a plane for each channel, or pixels whose channels lie side by side.
enum class Layout : std::uint8_t { channels_first, channels_last };

INGOT_PER_BUILD constexpr int channel_count(Colours colours) {
  return colours == Colours::grey ? 1 : 3;
}

/// How a model wants its image.
struct InputFormat {
  Size size;
  Colours colours = Colours::rgb;
  Layout layout = Layout::channels_last;
  /// A float input receives (byte - mean) x scale, with `mean` in the order of `colours`.
  /// A byte input receives the byte: its plan does this arithmetic itself.
  std::array<float, 3> mean{};
  float scale = 1;
  /// Whether this describes a model that takes planes of floats. Bytes can then only be for a plan
  /// compiled with `--frame`, which takes RGB or grey pixels and itself does the rest.
  bool model_takes_floats = false;
};

namespace detail {

using Colour = std::array<float, 3>;

/// The picture's pixels that lie under one input pixel, along one axis.
///
/// It is never narrower than a picture pixel. So weighting by cover averages areas when shrinking,
/// which does not alias, and interpolates linearly when enlarging.
class Footprint {
 public:
  INGOT_PER_BUILD Footprint(float centre, float width, int picture_extent) {
    const auto extent = static_cast<float>(picture_extent);
    const float radius = std::max(width, 1.0F) / 2;
    // A pixel that is mostly outside is border, unless it is the only one that shows the picture.
    const bool is_border = centre < 0 || (centre > extent && centre >= width);
    if (is_border) {
      return;
    }
    from_ = std::clamp(centre - radius, 0.0F, extent);
    to_ = std::min(centre + radius, extent);
    first_ = static_cast<int>(from_);
    end_ = static_cast<int>(to_);
    if (static_cast<float>(end_) < to_) {
      ++end_;
    }
    end_ = std::min(end_, picture_extent);
  }

  [[nodiscard]] INGOT_PER_BUILD int first() const { return first_; }
  [[nodiscard]] INGOT_PER_BUILD int end() const { return end_; }
  [[nodiscard]] INGOT_PER_BUILD float length() const { return to_ - from_; }

  /// How much of a pixel from `first()` up to `end()` is covered.
  [[nodiscard]] INGOT_PER_BUILD float cover(int pixel) const {
    const auto start = static_cast<float>(pixel);
    return std::min(start + 1, to_) - std::max(start, from_);
  }

 private:
  float from_ = 0;
  float to_ = 0;
  int first_ = 0;
  int end_ = 0;
};

/// The mean red, green and blue under a footprint; black where it is empty.
INGOT_PER_BUILD inline Colour mean_colour(const Picture& picture, const Footprint& rows,
                                          const Footprint& columns) {
  const float area = rows.length() * columns.length();
  if (area <= 0) {
    return {};
  }
  const std::ptrdiff_t channel_step = picture.channels == 1 ? 0 : 1;
  Colour sum{};
  for (int row = rows.first(); row < rows.end(); ++row) {
    const float row_weight = rows.cover(row) / area;
    const std::uint8_t* line = picture.pixels + static_cast<std::size_t>(row) * picture.row_stride;
    for (int column = columns.first(); column < columns.end(); ++column) {
      const float weight = row_weight * columns.cover(column);
      const std::uint8_t* pixel = line + std::ptrdiff_t{column} * picture.channels;
      sum[0] += weight * static_cast<float>(pixel[0]);
      sum[1] += weight * static_cast<float>(pixel[channel_step]);
      sum[2] += weight * static_cast<float>(pixel[2 * channel_step]);
    }
  }
  return sum;
}

INGOT_PER_BUILD constexpr Colour convert(const Colour& rgb, Colours colours) {
  if (colours == Colours::grey) {
    return {0.299F * rgb[0] + 0.587F * rgb[1] + 0.114F * rgb[2]};  // Luma, as in ITU-R BT.601.
  }
  return colours == Colours::bgr ? Colour{rgb[2], rgb[1], rgb[0]} : rgb;
}

}  // namespace detail

/// Writes the part of `picture` that `placement` selects to `input`, which holds width x height x
/// channels values, `float` or `std::uint8_t`. What lies outside the picture is black.
template <class Value>
INGOT_PER_BUILD void resample(const Picture& picture, const Placement& placement,
                              const InputFormat& format, Value* input) {
  static_assert(std::is_same_v<Value, float> || std::is_same_v<Value, std::uint8_t>);
  const auto channels = static_cast<std::size_t>(channel_count(format.colours));
  const std::size_t plane =
      static_cast<std::size_t>(format.size.width) * static_cast<std::size_t>(format.size.height);
  const bool wants_planes = format.layout == Layout::channels_first;
  const bool is_frame =
      std::is_same_v<Value, std::uint8_t> && format.model_takes_floats && wants_planes;
  const bool is_planar = wants_planes && !is_frame;
  const Colours colours =
      is_frame && format.colours == Colours::bgr ? Colours::rgb : format.colours;
  const std::size_t channel_stride = is_planar ? plane : 1;
  const std::size_t pixel_stride = is_planar ? 1 : channels;
  const float pitch = 1 / placement.scale;

  for (int row = 0; row < format.size.height; ++row) {
    const float centre_y = (static_cast<float>(row) + 0.5F + placement.offset.y) * pitch;
    const detail::Footprint rows(centre_y, pitch, picture.size.height);
    for (int column = 0; column < format.size.width; ++column) {
      const float centre_x = (static_cast<float>(column) + 0.5F + placement.offset.x) * pitch;
      const detail::Footprint columns(centre_x, pitch, picture.size.width);
      const detail::Colour colour =
          detail::convert(detail::mean_colour(picture, rows, columns), colours);
      for (std::size_t channel = 0; channel < channels; ++channel) {
        Value& value = input[channel * channel_stride];
        if constexpr (std::is_same_v<Value, float>) {
          value = (colour[channel] - format.mean[channel]) * format.scale;
        } else {
          value = static_cast<Value>(std::min(colour[channel] + 0.5F, 255.0F));
        }
      }
      input += pixel_stride;
    }
  }
}

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
