// Decodes SCRFD, which has a head for each of three or five strides, with or without landmarks.
//
//     using namespace ingot::vision;
//     void find(const scrfd::Head (&heads)[3], Size input, Size picture, FaceList& faces) {
//       for (const scrfd::Head& head : heads) {
//         scrfd::decode(head, input, letterbox(picture, input), 0.5F, faces);
//       }
//       suppress(faces);
//     }
//
// Each of a head's outputs must hold `anchor_count` rows, which is not checked.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <array>
#include <cstddef>

#include "ingot/vision/anchors.hpp"
#include "ingot/vision/faces.hpp"
#include "ingot/vision/geometry.hpp"
#include "ingot/vision/plan_input.hpp"
#include "ingot/vision/resample.hpp"
#include "ingot/vision/values.hpp"

namespace ingot::vision::scrfd {

/// Most models have the first three, with two anchors a cell. The rest have all, with one.
inline constexpr std::array<int, 5> strides{8, 16, 32, 64, 128};

struct Head {
  int stride = 0;
  std::size_t anchors = 2;  ///< In each cell.
  Values scores;            ///< 1 probability an anchor.
  Values boxes;             ///< 4 distances an anchor: to the left, top, right and bottom.
  Values landmarks;         ///< 10 values an anchor, if the model has them.
};

/// What the model expects. As bytes, it suits `--frame --mean 127.5 --scale 0.0078125`.
INGOT_PER_BUILD constexpr InputFormat input_format(Size size) {
  return {size, Colours::rgb, Layout::channels_first, {127.5F, 127.5F, 127.5F}, 1.0F / 128, true};
}

/// What a plan of the model expects, however it was compiled.
INGOT_PER_BUILD inline Result<InputFormat> input_format(const TensorInfo& input) {
  return vision::input_format(input, input_format(Size{}));
}

INGOT_PER_BUILD constexpr std::size_t anchor_count(Size input, int stride, std::size_t anchors) {
  return Grid::covering(input, stride, anchors).count();
}

/// Adds one head's anchors that score at least `threshold`. Decode every head, then `suppress`.
INGOT_PER_BUILD inline void decode(const Head& head, Size input, const Placement& placement,
                                   float threshold, FaceList& faces) {
  const Grid grid = Grid::covering(input, head.stride, head.anchors);
  const auto stride = static_cast<float>(head.stride);
  head.scores.each_at_least(threshold, grid.count(), 1, [&](std::size_t row) {
    const Point cell = grid.cell_of(row);
    const Anchor forwards{{cell.x * stride, cell.y * stride}, {stride, stride}};
    const Point first = Anchor{forwards.origin, {-stride, -stride}}.point(head.boxes + 4 * row);
    const Point last = forwards.point(head.boxes + (4 * row + 2));
    Face face{placement.to_picture(Box{first.x, first.y, last.x, last.y}), head.scores[row], {}};
    if (head.landmarks) {
      face.landmarks = forwards.landmarks(head.landmarks + 10 * row, placement);
    }
    faces.add(face);
  });
}

}  // namespace ingot::vision::scrfd

#endif
#include "ingot/detail/config/epilogue.hpp"
