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
#include <cstdint>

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

/// What makes stored pixels upright: first exchanging rows with columns, then mirroring.
struct Orientation {
  bool transposes = false;
  bool mirrors_x = false;
  bool mirrors_y = false;

  [[nodiscard]] INGOT_PER_BUILD constexpr Size upright(Size stored) const {
    return transposes ? Size{stored.height, stored.width} : stored;
  }
};

/// Turns a picture clockwise by so many right angles, and may then exchange its left and right.
INGOT_PER_BUILD constexpr Orientation turned(int quarters, bool mirrored = false) {
  const int turns = (quarters % 4 + 4) % 4;
  return {turns % 2 == 1, (turns == 1 || turns == 2) != mirrored, turns >= 2};
}

/// Which part of a picture a model's input shows: the picture is turned upright and magnified by
/// `scale`, and the input's top left corner then lies at `offset`.
struct Placement {
  float scale = 1;
  Point offset;
  /// How much more the height is magnified than the width.
  float stretch = 1;
  Orientation orientation = {};
  /// The picture's size as it is stored. Only mirroring needs it.
  Size picture = {};

  /// To the picture as it is stored.
  [[nodiscard]] INGOT_PER_BUILD constexpr Point to_picture(Point point) const {
    const Size upright = orientation.upright(picture);
    const float x = (point.x + offset.x) / scale;
    const float y = (point.y + offset.y) / (scale * stretch);
    const float across = orientation.mirrors_x ? static_cast<float>(upright.width) - x : x;
    const float down = orientation.mirrors_y ? static_cast<float>(upright.height) - y : y;
    return orientation.transposes ? Point{down, across} : Point{across, down};
  }

  [[nodiscard]] INGOT_PER_BUILD constexpr Box to_picture(const Box& box) const {
    const bool flips_x = orientation.mirrors_x;
    const bool flips_y = orientation.mirrors_y;
    const Point first =
        to_picture(Point{flips_x ? box.right : box.left, flips_y ? box.bottom : box.top});
    const Point last =
        to_picture(Point{flips_x ? box.left : box.right, flips_y ? box.top : box.bottom});
    return {first.x, first.y, last.x, last.y};
  }
};

/// What becomes of a picture that has other proportions than the input.
enum class Fit : std::uint8_t {
  letterbox,  ///< All of it lies in the input's top left corner, with black beyond.
  stretch,    ///< It loses its proportions.
  crop,       ///< Its middle fills the input.
};

/// Neither size may be empty.
INGOT_PER_BUILD constexpr Placement fit_into(Size picture, Size input, Fit fit,
                                             Orientation orientation = {}) {
  const Size upright = orientation.upright(picture);
  const float across = static_cast<float>(input.width) / static_cast<float>(upright.width);
  const float down = static_cast<float>(input.height) / static_cast<float>(upright.height);
  if (fit == Fit::stretch) {
    return {across, {}, down / across, orientation, picture};
  }
  if (fit == Fit::letterbox) {
    return {std::min(across, down), {}, 1, orientation, picture};
  }
  const float scale = std::max(across, down);
  const auto margin = [scale](int extent, float own_scale) {
    return static_cast<float>(extent) * (scale - own_scale) / own_scale / 2;
  };
  return {
      scale, {margin(input.width, across), margin(input.height, down)}, 1, orientation, picture};
}

INGOT_PER_BUILD constexpr Placement letterbox(Size picture, Size input) {
  return fit_into(picture, input, Fit::letterbox);
}

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
