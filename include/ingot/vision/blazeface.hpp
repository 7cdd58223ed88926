// Decodes MediaPipe's BlazeFace: the front, back and full-range models.
//
//     using namespace ingot::vision;
//     void find(const float* logits, const float* boxes, Size picture, FaceList& faces) {
//       constexpr Size input{128, 128};
//       for (const blazeface::Head& head : blazeface::split(logits, boxes)) {
//         blazeface::decode(head, input, letterbox(picture, input), 0.5F, faces);
//       }
//       suppress(faces);
//     }
//
// Each of a head's outputs must hold a row for each anchor of its grid, which is not checked.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "ingot/vision/anchors.hpp"
#include "ingot/vision/faces.hpp"
#include "ingot/vision/geometry.hpp"
#include "ingot/vision/plan_input.hpp"
#include "ingot/vision/resample.hpp"
#include "ingot/vision/values.hpp"

namespace ingot::vision::blazeface {

/// Of the front model, which is also called short-range, and of the back model: 896 anchors.
inline constexpr std::array<Grid, 2> grids{{{{16, 16}, 2}, {{8, 8}, 6}}};
/// The full-range model has this one alone: 2,304 anchors.
inline constexpr Grid full_range_grid{{48, 48}, 1};

/// A box's centre and size, then six points: the eyes, the nose, the mouth and the ears.
inline constexpr std::size_t values_per_anchor = 16;

struct Head {
  Grid grid;
  Values logits;  ///< 1 value an anchor.
  Values boxes;   ///< `values_per_anchor` values an anchor.
};

/// The heads of an export that joins both `grids` in each of two outputs.
INGOT_PER_BUILD inline std::array<Head, 2> split(const Values& logits, const Values& boxes) {
  constexpr std::size_t first = grids[0].count();
  return {
      {{grids[0], logits, boxes}, {grids[1], logits + first, boxes + values_per_anchor * first}}};
}

/// What the model expects. As bytes, it suits `--frame --mean 127.5 --scale 0.00784314`.
INGOT_PER_BUILD constexpr InputFormat input_format(Size size) {
  return {size, Colours::rgb, Layout::channels_first, {127.5F, 127.5F, 127.5F}, 1 / 127.5F, true};
}

/// What a plan of the model expects, however it was compiled.
INGOT_PER_BUILD inline Result<InputFormat> input_format(const TensorInfo& input) {
  return vision::input_format(input, input_format(Size{}));
}

/// Five landmarks from the model's points. It marks only the middle of the mouth, so the corners
/// are put either side of that, in line with the eyes and as far apart as an average face has them.
INGOT_PER_BUILD inline Landmarks with_mouth_corners(Landmarks points) {
  constexpr float half_mouth_over_eyes = 0.414F;
  const Point mouth = points[3];
  const Point half{(points[1].x - points[0].x) * half_mouth_over_eyes,
                   (points[1].y - points[0].y) * half_mouth_over_eyes};
  points[3] = {mouth.x - half.x, mouth.y - half.y};
  points[4] = {mouth.x + half.x, mouth.y + half.y};
  return points;
}

/// Adds one head's anchors whose probability is at least `threshold`. Decode every head, then
/// `suppress`.
INGOT_PER_BUILD inline void decode(const Head& head, Size input, const Placement& placement,
                                   float threshold, FaceList& faces) {
  // The threshold becomes a logit, so that only the anchors that pass need a sigmoid.
  constexpr float tiny = 1e-30F;
  const float lowest = std::log(std::max(threshold, tiny) / std::max(1 - threshold, tiny));
  head.logits.each_at_least(lowest, head.grid.count(), 1, [&](std::size_t row) {
    const Anchor anchor{head.grid.centre_of(row, input)};
    const Values values = head.boxes + values_per_anchor * row;
    faces.add({placement.to_picture(Box::around(anchor.point(values), values[2], values[3])),
               1 / (1 + std::exp(-head.logits[row])),
               with_mouth_corners(anchor.landmarks(values + 4, placement))});
  });
}

}  // namespace ingot::vision::blazeface

#endif
#include "ingot/detail/config/epilogue.hpp"
