#pragma once

#include <array>
#include <cstddef>
#include <ingot/frame.hpp>
#include <optional>

#include "v4l2_device.hpp"

namespace face_recognise {

/// What a driver has agreed to deliver.
struct V4l2Format {
  ingot::FrameFormat frame;
  /// How many separate pieces of memory a buffer has. One may hold all of a frame's planes.
  std::size_t pieces = 1;
  std::array<std::size_t, ingot::max_planes> row_strides{};
};

/// Sets the device to the wanted pixels, at the nearest size that it has. With no wish, it keeps
/// its size, and its pixels too if Ingot reads them. Throws, listing the device's formats, if it
/// cannot.
V4l2Format negotiate(const V4l2Device& device, const std::optional<ingot::FrameFormat>& wanted);

}  // namespace face_recognise
