// Fills a model's image input from a picture or a frame of any size.
//
//     using namespace ingot::vision;
//     void fill(const Picture& picture, const InputFormat& format, float* input) {
//       resample(picture, letterbox(picture.size, format.size), format, input);
//     }
//
// It averages areas when shrinking, and is bilinear when enlarging. Every value of the input is
// written, and it may not overlap the picture.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ingot/detail/kernels/resample.hpp"
#include "ingot/frame.hpp"
#include "ingot/status.hpp"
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

template <class Value>
INGOT_PER_BUILD ingot::detail::InputImage<Value> input_image(const InputFormat& format,
                                                             Value* input) {
  static_assert(std::is_same_v<Value, float> || std::is_same_v<Value, std::uint8_t>);
  const bool wants_planes = format.layout == Layout::channels_first;
  const bool is_frame =
      std::is_same_v<Value, std::uint8_t> && format.model_takes_floats && wants_planes;
  return {input,
          static_cast<std::uint32_t>(std::max(format.size.width, 0)),
          static_cast<std::uint32_t>(std::max(format.size.height, 0)),
          static_cast<std::uint32_t>(channel_count(format.colours)),
          wants_planes && !is_frame,
          format.colours == Colours::bgr && !is_frame,
          format.mean,
          format.scale};
}

}  // namespace detail

/// Writes the part of `picture` that `placement` selects to `input`, which holds width x height x
/// channels values, `float` or `std::uint8_t`. What lies outside the picture is black.
template <class Value>
INGOT_PER_BUILD void resample(const Picture& picture, const Placement& placement,
                              const InputFormat& format, Value* input) {
  const FrameFormat stored{picture.channels == 1   ? PixelFormat::grey
                           : picture.channels == 4 ? PixelFormat::rgba
                                                   : PixelFormat::rgb,
                           static_cast<std::uint32_t>(std::max(picture.size.width, 0)),
                           static_cast<std::uint32_t>(std::max(picture.size.height, 0))};
  const ingot::detail::PlaneRows planes[max_planes] = {
      {reinterpret_cast<const std::byte*>(picture.pixels), picture.row_stride}};
  ingot::detail::resample(stored, planes, placement, detail::input_image(format, input));
}

/// The same for a camera's frame, with the very bytes that --camera gives. It fails, and writes
/// nothing, if the planes are too small for the frame.
template <class Value>
INGOT_PER_BUILD Status resample(const Frame& frame, const Placement& placement,
                                const InputFormat& format, Value* input) {
  const Result<ingot::detail::Planes> found = ingot::detail::planes_of(frame);
  if (!found) {
    return found.error();
  }
  ingot::detail::PlaneRows planes[max_planes];
  for (std::size_t index = 0; index < max_planes; ++index) {
    planes[index] = {(*found)[index].base, (*found)[index].row_stride};
  }
  ingot::detail::resample(frame.format, planes, placement, detail::input_image(format, input));
  return {};
}

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
