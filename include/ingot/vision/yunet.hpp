// Decodes YuNet, in the form with twelve outputs that it has had since March 2023.
//
//     using namespace ingot::vision;
//     void find(const yunet::Head (&heads)[3], Size input, Size picture, FaceList& faces) {
//       for (const yunet::Head& head : heads) {
//         yunet::decode(head, input, letterbox(picture, input), 0.6F, faces);
//       }
//       suppress(faces);
//     }
//
// Each of a head's outputs must hold `cell_count` cells, which is not checked.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "ingot/detail/base/ieee.hpp"
#include "ingot/vision/anchors.hpp"
#include "ingot/vision/faces.hpp"
#include "ingot/vision/geometry.hpp"
#include "ingot/vision/plan_input.hpp"
#include "ingot/vision/resample.hpp"
#include "ingot/vision/values.hpp"

namespace ingot::vision::yunet {

/// YuNet has one head for each of these strides, with a cell every `stride` input pixels.
inline constexpr std::array<int, 3> strides{8, 16, 32};

/// One head's outputs, which the model names `cls_8`, `obj_8`, `bbox_8`, `kps_8` and so on.
struct Head {
  int stride = 0;
  Values classes;    ///< 1 value a cell.
  Values objects;    ///< 1 value a cell.
  Values boxes;      ///< 4 values a cell.
  Values landmarks;  ///< 10 values a cell.
};

/// What the model expects. As bytes, it suits a plan compiled with `--frame --swap-rb`.
INGOT_PER_BUILD constexpr InputFormat input_format(Size size) {
  return {size, Colours::bgr, Layout::channels_first, {}, 1, true};
}

/// What a plan of the model expects, however it was compiled.
INGOT_PER_BUILD inline Result<InputFormat> input_format(const TensorInfo& input) {
  return vision::input_format(input, input_format(Size{}));
}

INGOT_PER_BUILD constexpr std::size_t cell_count(Size input, int stride) {
  return static_cast<std::size_t>(input.width / stride) *
         static_cast<std::size_t>(input.height / stride);
}

/// Adds the cells of one head that score at least `threshold`. Decode every head, then `suppress`.
INGOT_PER_BUILD inline void decode(const Head& head, Size input, const Placement& placement,
                                   float threshold, FaceList& faces) {
  const auto stride = static_cast<float>(head.stride);
  const Grid grid{{input.width / head.stride, input.height / head.stride}};
  // The score is the geometric mean of two probabilities, so each must reach its square.
  const float lowest = threshold * threshold;
  head.objects.each_at_least(lowest, grid.count(), 1, [&](std::size_t cell) {
    const float square =
        std::clamp(head.classes[cell], 0.0F, 1.0F) * std::min(head.objects[cell], 1.0F);
    if (square < lowest || ingot::detail::is_nan(head.classes[cell])) {
      return;
    }
    const Point corner = grid.cell_of(cell);
    const Anchor anchor{{corner.x * stride, corner.y * stride}, {stride, stride}};
    const Values values = head.boxes + 4 * cell;
    const Box box = Box::around(anchor.point(values), std::exp(values[2]) * stride,
                                std::exp(values[3]) * stride);
    faces.add({placement.to_picture(box), std::sqrt(square),
               anchor.landmarks(head.landmarks + 10 * cell, placement)});
  });
}

}  // namespace ingot::vision::yunet

#endif
#include "ingot/detail/config/epilogue.hpp"
