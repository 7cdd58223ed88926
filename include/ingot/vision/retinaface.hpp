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
#include <cstddef>

#include "ingot/vision/anchors.hpp"
#include "ingot/vision/faces.hpp"
#include "ingot/vision/geometry.hpp"
#include "ingot/vision/plan_input.hpp"
#include "ingot/vision/resample.hpp"
#include "ingot/vision/values.hpp"

namespace ingot::vision::retinaface {

struct Outputs {
  Values boxes;      ///< 4 values an anchor.
  Values scores;     ///< 2 probabilities an anchor: background, then face.
  Values landmarks;  ///< 10 values an anchor.
};

namespace detail {

/// A grid with a cell every `stride` input pixels, and two square anchors centred in each cell.
struct Level {
  int stride;
  std::array<float, 2> anchor_sides;
};

inline constexpr std::array<Level, 3> levels{{{8, {16, 32}}, {16, {64, 128}}, {32, {256, 512}}}};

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
    count += Grid::covering(input, level.stride, level.anchor_sides.size()).count();
  }
  return count;
}

/// Adds the anchors that score at least `threshold`. Call `suppress` afterwards.
INGOT_PER_BUILD inline void decode(const Outputs& outputs, Size input, const Placement& placement,
                                   float threshold, FaceList& faces) {
  std::size_t first = 0;
  for (const detail::Level& level : detail::levels) {
    const Grid grid = Grid::covering(input, level.stride, level.anchor_sides.size());
    const auto stride = static_cast<float>(level.stride);
    const Values scores = outputs.scores + (2 * first + 1);
    scores.each_at_least(threshold, grid.count(), 2, [&](std::size_t row) {
      const Point cell = grid.cell_of(row);
      const float side = level.anchor_sides[row % grid.anchors];
      const Prior prior{{(cell.x + 0.5F) * stride, (cell.y + 0.5F) * stride}, side, side};
      const std::size_t anchor = first + row;
      faces.add({placement.to_picture(prior.moved_by(outputs.boxes + 4 * anchor)), scores[2 * row],
                 prior.anchor().landmarks(outputs.landmarks + 10 * anchor, placement)});
    });
    first += grid.count();
  }
}

}  // namespace ingot::vision::retinaface

#endif
#include "ingot/detail/config/epilogue.hpp"
