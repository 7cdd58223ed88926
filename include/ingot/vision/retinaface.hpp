// Decodes RetinaFace, as exported from its PyTorch implementation: three outputs, a row an anchor.
//
//     using namespace ingot::vision;
//     void find(const retinaface::Outputs& outputs, Size input, Size picture, FaceList& faces) {
//       retinaface::decode(outputs, input, letterbox(picture, input), 0.6F, faces);
//       suppress(faces);
//     }
//
// Each output must hold `anchor_count` rows, which is not checked.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <array>
#include <cmath>
#include <cstddef>

#include "ingot/vision/faces.hpp"
#include "ingot/vision/geometry.hpp"
#include "ingot/vision/plan_input.hpp"
#include "ingot/vision/resample.hpp"

namespace ingot::vision::retinaface {

struct Outputs {
  const float* boxes = nullptr;      ///< 4 values an anchor.
  const float* scores = nullptr;     ///< 2 probabilities an anchor: background, then face.
  const float* landmarks = nullptr;  ///< 10 values an anchor.
};

namespace detail {

/// A grid with a cell every `stride` input pixels, and two square anchors centred in each cell.
struct Level {
  int stride;
  std::array<float, 2> anchor_sides;

  [[nodiscard]] INGOT_PER_BUILD constexpr int cells_along(int extent) const {
    return (extent + stride - 1) / stride;
  }
};

inline constexpr std::array<Level, 3> levels{{{8, {16, 32}}, {16, {64, 128}}, {32, {256, 512}}}};

// Training divided the offsets from an anchor by these.
inline constexpr float position_variance = 0.1F;
inline constexpr float size_variance = 0.2F;

INGOT_PER_BUILD inline Face decode_anchor(const Outputs& outputs, std::size_t anchor, Point centre,
                                          float side, const Placement& placement) {
  const auto locate = [&](const float* offset) {
    return Point{centre.x + offset[0] * position_variance * side,
                 centre.y + offset[1] * position_variance * side};
  };
  Landmarks landmarks;
  for (std::size_t index = 0; index < landmarks.size(); ++index) {
    landmarks[index] = placement.to_picture(locate(outputs.landmarks + 10 * anchor + 2 * index));
  }
  const float* values = outputs.boxes + 4 * anchor;
  const Box box = Box::around(locate(values), side * std::exp(values[2] * size_variance),
                              side * std::exp(values[3] * size_variance));
  return {placement.to_picture(box), outputs.scores[2 * anchor + 1], landmarks};
}

}  // namespace detail

/// What the model expects. As bytes, it suits `--frame --swap-rb --mean 104,117,123`.
INGOT_PER_BUILD constexpr InputFormat input_format(Size size) {
  return {size, Colours::bgr, Layout::channels_first, {104, 117, 123}, 1, true};
}

/// What a plan of the model expects, however it was compiled.
INGOT_PER_BUILD inline Result<InputFormat> input_format(const TensorInfo& input) {
  return vision::input_format(input, input_format(Size{}));
}

INGOT_PER_BUILD constexpr std::size_t anchor_count(Size input) {
  std::size_t count = 0;
  for (const detail::Level& level : detail::levels) {
    count += static_cast<std::size_t>(level.cells_along(input.width)) *
             static_cast<std::size_t>(level.cells_along(input.height)) * level.anchor_sides.size();
  }
  return count;
}

/// Adds the anchors that score at least `threshold`. Call `suppress` afterwards.
INGOT_PER_BUILD inline void decode(const Outputs& outputs, Size input, const Placement& placement,
                                   float threshold, FaceList& faces) {
  std::size_t anchor = 0;
  for (const detail::Level& level : detail::levels) {
    const auto stride = static_cast<float>(level.stride);
    for (int row = 0; row < level.cells_along(input.height); ++row) {
      for (int column = 0; column < level.cells_along(input.width); ++column) {
        const Point centre{(static_cast<float>(column) + 0.5F) * stride,
                           (static_cast<float>(row) + 0.5F) * stride};
        for (const float side : level.anchor_sides) {
          if (outputs.scores[2 * anchor + 1] >= threshold) {
            faces.add(detail::decode_anchor(outputs, anchor, centre, side, placement));
          }
          ++anchor;
        }
      }
    }
  }
}

}  // namespace ingot::vision::retinaface

#endif
#include "ingot/detail/config/epilogue.hpp"
