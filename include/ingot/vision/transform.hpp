// An affine map from a model's input to a picture.
//
//     // The input shows the picture from (10, 20) on, at half its size.
//     constexpr ingot::vision::Transform transform{{10, 20}, {2, 0}, {0, 2}};
//     static_assert(transform.to_picture({5, 5}).y == 30);
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include "ingot/vision/geometry.hpp"

namespace ingot::vision {

/// All three are in the picture's pixels.
struct Transform {
  Point origin;        ///< Where the input's top left corner lies.
  Point across{1, 0};  ///< From one of the input's columns to the next.
  Point down{0, 1};    ///< From one of its rows to the next.

  [[nodiscard]] INGOT_PER_BUILD constexpr Point to_picture(Point point) const {
    return {origin.x + point.x * across.x + point.y * down.x,
            origin.y + point.x * across.y + point.y * down.y};
  }
};

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
