// Reads the outputs of a detector that suppresses its own boxes, and so gives a row for each face.
//
//     using namespace ingot::vision;
//     // Rows of 15: left, top, right, bottom, five landmarks, and the score.
//     void find(const float* rows, std::size_t count, Size input, Size picture, FaceList& faces) {
//       face_rows::Columns columns;
//       columns.box = {rows, 15};
//       columns.landmarks = {rows + 4, 15};
//       columns.score = {rows + 14, 15};
//       face_rows::decode(columns, count, input, letterbox(picture, input), 0.6F, faces);
//     }
//
// Coordinates may be the input's pixels or fractions of its size. A row whose box lies wholly
// within 4 of the origin, where no face in pixels can, is taken to hold fractions.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <algorithm>
#include <cstddef>

#include "ingot/detail/base/ieee.hpp"
#include "ingot/vision/blazeface.hpp"
#include "ingot/vision/faces.hpp"
#include "ingot/vision/geometry.hpp"
#include "ingot/vision/values.hpp"

namespace ingot::vision::face_rows {

/// Neighbouring columns of one output.
struct Field {
  Values first;           ///< Where they start in the first row; nothing if the model lacks them.
  std::size_t width = 0;  ///< Values from one row to the next.
  bool y_first = false;   ///< Whether each point is y and then x.

  [[nodiscard]] INGOT_PER_BUILD Point point(std::size_t row, std::size_t index) const {
    const Values pair = first + (row * width + 2 * index);
    return y_first ? Point{pair[1], pair[0]} : Point{pair[0], pair[1]};
  }
};

struct Columns {
  Field box;                      ///< Two points: the top left corner, and the bottom right.
  Field score;                    ///< Without it, each face scores 1.
  Field landmarks;                ///< Five points, if the model has them.
  bool box_has_size = false;      ///< Whether the box's second point is its width and height.
  bool blazeface_points = false;  ///< Whether the fourth landmark is the middle of the mouth.
};

/// Adds those of the first `rows` rows that score at least `threshold`, in their order.
INGOT_PER_BUILD inline void decode(const Columns& columns, std::size_t rows, Size input,
                                   const Placement& placement, float threshold, FaceList& faces) {
  const auto add = [&](std::size_t row, float score) {
    const Point first = columns.box.point(row, 0);
    Point last = columns.box.point(row, 1);
    if (columns.box_has_size) {
      last = {first.x + last.x, first.y + last.y};
    }
    // Models with a fixed number of rows fill the spare ones with zeros.
    if (!ingot::detail::is_smaller(first.x, last.x) ||
        !ingot::detail::is_smaller(first.y, last.y)) {
      return;
    }
    const bool has_fractions = std::max({-first.x, -first.y, last.x, last.y}) < 4;
    const Point unit{has_fractions ? static_cast<float>(input.width) : 1,
                     has_fractions ? static_cast<float>(input.height) : 1};
    const Box box{first.x * unit.x, first.y * unit.y, last.x * unit.x, last.y * unit.y};
    Face face{placement.to_picture(box), score, {}};
    if (columns.landmarks.first) {
      Landmarks points;
      for (std::size_t index = 0; index < points.size(); ++index) {
        const Point point = columns.landmarks.point(row, index);
        points[index] = placement.to_picture(Point{point.x * unit.x, point.y * unit.y});
      }
      face.landmarks = columns.blazeface_points ? blazeface::with_mouth_corners(points) : points;
    }
    faces.add(face);
  };
  const Field& scores = columns.score;
  if (scores.first) {
    scores.first.each_at_least(threshold, rows, scores.width, [&](std::size_t row) {
      add(row, scores.first[row * scores.width]);
    });
  } else {
    for (std::size_t row = 0; row < rows; ++row) {
      add(row, 1);
    }
  }
}

}  // namespace ingot::vision::face_rows

#endif
#include "ingot/detail/config/epilogue.hpp"
