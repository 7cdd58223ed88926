// The grids over which detectors score, and the boxes to which their offsets refer.
//
//     constexpr auto grid = ingot::vision::Grid::covering({320, 240}, /*stride=*/32,
//     /*anchors=*/2); static_assert(grid.count() == 10 * 8 * 2 && grid.cell_of(23).y == 1);
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cmath>
#include <cstddef>

#include "ingot/vision/faces.hpp"
#include "ingot/vision/geometry.hpp"
#include "ingot/vision/values.hpp"

namespace ingot::vision {

/// An output has a row for each anchor: those of one cell together, and the cells row by row.
struct Grid {
  Size cells;
  std::size_t anchors = 1;  ///< In each cell.

  /// A cell every `stride` pixels. Part cells count.
  INGOT_PER_BUILD static constexpr Grid covering(Size input, int stride, std::size_t anchors) {
    return {{(input.width + stride - 1) / stride, (input.height + stride - 1) / stride}, anchors};
  }

  [[nodiscard]] INGOT_PER_BUILD constexpr std::size_t count() const {
    return static_cast<std::size_t>(cells.width) * static_cast<std::size_t>(cells.height) * anchors;
  }

  /// The column and row of an anchor's cell.
  [[nodiscard]] INGOT_PER_BUILD constexpr Point cell_of(std::size_t anchor) const {
    const auto columns = static_cast<std::size_t>(cells.width);
    const std::size_t row = anchor / anchors / columns;
    return {static_cast<float>(anchor / anchors % columns), static_cast<float>(row)};
  }

  /// The middle of that cell, when the cells divide the input evenly.
  [[nodiscard]] INGOT_PER_BUILD constexpr Point centre_of(std::size_t anchor, Size input) const {
    const Point cell = cell_of(anchor);
    return {(cell.x + 0.5F) * static_cast<float>(input.width) / static_cast<float>(cells.width),
            (cell.y + 0.5F) * static_cast<float>(input.height) / static_cast<float>(cells.height)};
  }
};

/// Where a row's offsets count from, and how many of the input's pixels an offset of 1 is.
struct Anchor {
  Point origin;
  Point unit{1, 1};

  /// The point at an offset across and an offset down.
  [[nodiscard]] INGOT_PER_BUILD Point point(const Values& offsets) const {
    return {origin.x + offsets[0] * unit.x, origin.y + offsets[1] * unit.y};
  }

  /// Five such points, in the picture.
  [[nodiscard]] INGOT_PER_BUILD Landmarks landmarks(const Values& offsets,
                                                    const Placement& placement) const {
    Landmarks points;
    for (std::size_t index = 0; index < points.size(); ++index) {
      points[index] = placement.to_picture(point(offsets + 2 * index));
    }
    return points;
  }
};

/// A default box of SSD, whose way of coding offsets RetinaFace and UltraFace share.
struct Prior {
  Point centre;
  float width = 0;
  float height = 0;

  [[nodiscard]] INGOT_PER_BUILD constexpr Anchor anchor() const {
    constexpr float position_variance = 0.1F;
    return {centre, {position_variance * width, position_variance * height}};
  }

  /// The box of four offsets: the centre's two, then logarithms of the width and the height.
  [[nodiscard]] INGOT_PER_BUILD Box moved_by(const Values& offsets) const {
    constexpr float size_variance = 0.2F;
    return Box::around(anchor().point(offsets), width * std::exp(offsets[2] * size_variance),
                       height * std::exp(offsets[3] * size_variance));
  }
};

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
