// Points, boxes, and the map between a picture and a model's input.
//
//     constexpr auto placement = ingot::vision::letterbox({640, 480}, {320, 320});
//     static_assert(placement.scale == 0.5F);
//
// Coordinates count from the top left corner, so pixel (0, 0) covers the square from 0 to 1.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <algorithm>

namespace ingot::vision {

struct Size {
  int width = 0;
  int height = 0;
};

struct Point {
  float x = 0;
  float y = 0;
};

struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  INGOT_PER_BUILD static constexpr Box around(Point centre, float width, float height) {
    return {centre.x - width / 2, centre.y - height / 2, centre.x + width / 2,
            centre.y + height / 2};
  }

  [[nodiscard]] INGOT_PER_BUILD constexpr float width() const {
    return std::max(right - left, 0.0F);
  }
  [[nodiscard]] INGOT_PER_BUILD constexpr float height() const {
    return std::max(bottom - top, 0.0F);
  }
  [[nodiscard]] INGOT_PER_BUILD constexpr float area() const { return width() * height(); }
};

/// The part that two boxes share. It has no area if they are apart.
INGOT_PER_BUILD constexpr Box intersection(const Box& first, const Box& second) {
  return {std::max(first.left, second.left), std::max(first.top, second.top),
          std::min(first.right, second.right), std::min(first.bottom, second.bottom)};
}

/// 0 for boxes that are apart, up to 1 for equal ones.
INGOT_PER_BUILD constexpr float intersection_over_union(const Box& first, const Box& second) {
  const float shared = intersection(first, second).area();
  return shared > 0 ? shared / (first.area() + second.area() - shared) : 0;
}

/// Which part of a picture a model's input shows: the picture is magnified by `scale`, and the
/// input's top left corner then lies at `offset`.
struct Placement {
  float scale = 1;
  Point offset;

  [[nodiscard]] INGOT_PER_BUILD constexpr Point to_picture(Point point) const {
    return {(point.x + offset.x) / scale, (point.y + offset.y) / scale};
  }

  [[nodiscard]] INGOT_PER_BUILD constexpr Box to_picture(const Box& box) const {
    const Point first = to_picture(Point{box.left, box.top});
    const Point last = to_picture(Point{box.right, box.bottom});
    return {first.x, first.y, last.x, last.y};
  }
};

/// Fits the whole picture into the input's top left corner, keeping its proportions.
/// Neither size may be empty.
INGOT_PER_BUILD constexpr Placement letterbox(Size picture, Size input) {
  return {std::min(static_cast<float>(input.width) / static_cast<float>(picture.width),
                   static_cast<float>(input.height) / static_cast<float>(picture.height)),
          {}};
}

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
