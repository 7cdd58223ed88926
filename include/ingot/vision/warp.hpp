// Fills a model's image input with a turned, scaled and shifted part of a frame.
//
//     using namespace ingot::vision;
//     ingot::Status cut_out(const ingot::Frame& frame, const Transform& face, float* input) {
//       const InputFormat format{{112, 112}, Colours::rgb, Layout::channels_first};
//       return warp(frame, face, format, input);
//     }
//
// It is bilinear, and averages areas when shrinking. It computes in integers, so one transform
// gives the same bytes on every target. The input may not overlap the frame.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cmath>
#include <cstdint>

#include "ingot/detail/base/ieee.hpp"
#include "ingot/detail/kernels/warp.hpp"
#include "ingot/frame.hpp"
#include "ingot/status.hpp"
#include "ingot/vision/resample.hpp"
#include "ingot/vision/transform.hpp"

namespace ingot::vision {

/// Writes width x height x channels values, `float` or `std::uint8_t`, as `resample` does. What
/// lies outside the frame is black. It fails, and writes nothing, if the planes are too small for
/// the frame, or if a corner of the input lies over 32,000 pixels from the frame's origin.
template <class Value>
INGOT_PER_BUILD Status warp(const Frame& frame, const Transform& transform,
                            const InputFormat& format, Value* input) {
  namespace engine = ingot::detail;
  using engine::operator<<;
  const Result<engine::Planes> planes = engine::planes_of(frame);
  if (!planes) {
    return planes.error();
  }
  if (format.size.width <= 0 || format.size.height <= 0) {
    return {};
  }
  for (const int x : {0, format.size.width}) {
    for (const int y : {0, format.size.height}) {
      const Point corner = transform.to_picture({static_cast<float>(x), static_cast<float>(y)});
      constexpr auto reach = static_cast<float>(engine::max_warp_reach);
      if (!engine::is_at_most(std::fabs(corner.x), reach) ||
          !engine::is_at_most(std::fabs(corner.y), reach)) {
        return Error(ErrorCode::bad_index)
               << "a warp's corners must lie within " << std::size_t{engine::max_warp_reach}
               << " pixels of the frame's origin";
      }
    }
  }
  const auto fixed = [](Point point) {
    return engine::WarpVector{std::llround(point.x * 65536), std::llround(point.y * 65536)};
  };
  engine::warp(frame.format, *planes,
               {fixed(transform.origin), fixed(transform.across), fixed(transform.down)},
               detail::input_image(format, input));
  return {};
}

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
