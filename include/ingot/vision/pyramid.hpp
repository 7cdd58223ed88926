// Runs the demo face model over a picture of any size.
//
// The model scores every 24 x 24 window of a fixed-size tile. Larger faces are found by shrinking
// the picture level by level, and covering each level with tiles:
//
//     using namespace ingot::vision;
//     void find(const Picture& picture, const InputFormat& format, std::uint8_t* input,
//               const float* (*run)(), FaceList& faces) {
//       pyramid::Tiles tiles(picture.size, format.size, /*smallest_face=*/24);
//       while (const auto placement = tiles.next()) {
//         resample(picture, *placement, format, input);
//         pyramid::decode(run(), format.size, *placement, picture.size, 0.8F, faces);
//       }
//       pyramid::merge(faces);
//     }
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <algorithm>
#include <cstddef>
#include <optional>

#include "ingot/vision/anchors.hpp"
#include "ingot/vision/faces.hpp"
#include "ingot/vision/geometry.hpp"
#include "ingot/vision/plan_input.hpp"
#include "ingot/vision/resample.hpp"
#include "ingot/vision/values.hpp"

namespace ingot::vision::pyramid {

/// The side of the square that one score judges, and the distance between neighbouring squares.
inline constexpr int window = 24;
inline constexpr int stride = 4;

/// What the model expects.
INGOT_PER_BUILD constexpr InputFormat input_format(Size size) {
  return {size, Colours::grey, Layout::channels_first, {}, 1, true};
}

/// What a plan of the model expects, however it was compiled.
INGOT_PER_BUILD inline Result<InputFormat> input_format(const TensorInfo& input) {
  return vision::input_format(input, input_format(Size{}));
}

namespace detail {

/// Four levels halve the picture.
inline constexpr float level_ratio = 0.8408964F;

INGOT_PER_BUILD constexpr int windows_along(int extent) {
  return extent < window ? 0 : (extent - window) / stride + 1;
}

/// Whether the window that starts at `start` lies in a picture scaled to `extent`, give or take the
/// half stride that the model tolerates.
INGOT_PER_BUILD constexpr bool window_fits(float start, float extent) {
  return start + window <= extent + stride / 2.0F;
}

}  // namespace detail

/// The columns and rows of scores that the model gives for one tile.
INGOT_PER_BUILD constexpr Size score_grid(Size tile) {
  return {detail::windows_along(tile.width), detail::windows_along(tile.height)};
}

/// Walks over the tiles of every level. They overlap so that each window is scored exactly once.
class Tiles {
 public:
  /// `smallest_face` is in the picture's pixels; the work grows with its inverse square.
  /// There are no tiles if it is below one pixel, or if `tile` is smaller than a window.
  INGOT_PER_BUILD Tiles(Size picture, Size tile, float smallest_face)
      : picture_(picture),
        step_{static_cast<float>(score_grid(tile).width * stride),
              static_cast<float>(score_grid(tile).height * stride)},
        next_{smallest_face >= 1 && step_.x > 0 && step_.y > 0 ? window / smallest_face : 0, {}} {}

  /// The next tile's place in the picture, or nothing after the last.
  INGOT_PER_BUILD std::optional<Placement> next() {
    if (!has_column() || !has_row()) {
      return std::nullopt;
    }
    const Placement current = next_;
    next_.offset.x += step_.x;
    if (!has_column()) {
      next_.offset = {0, next_.offset.y + step_.y};
    }
    if (!has_row()) {
      next_ = {next_.scale * detail::level_ratio, {}};
    }
    return current;
  }

 private:
  [[nodiscard]] INGOT_PER_BUILD bool has_column() const {
    return detail::window_fits(next_.offset.x, static_cast<float>(picture_.width) * next_.scale);
  }
  [[nodiscard]] INGOT_PER_BUILD bool has_row() const {
    return detail::window_fits(next_.offset.y, static_cast<float>(picture_.height) * next_.scale);
  }

  Size picture_;
  Point step_;
  Placement next_;
};

/// Adds the windows of one tile that lie in the picture and score at least `threshold`.
/// `scores` holds `score_grid(tile)`, row by row. Decode every tile, then `merge`.
INGOT_PER_BUILD inline void decode(const Values& scores, Size tile, const Placement& placement,
                                   Size picture, float threshold, FaceList& faces) {
  const Grid grid{score_grid(tile)};
  const float level_width = static_cast<float>(picture.width) * placement.scale;
  const float level_height = static_cast<float>(picture.height) * placement.scale;
  scores.each_at_least(threshold, grid.count(), 1, [&](std::size_t cell) {
    const float left = grid.cell_of(cell).x * stride;
    const float top = grid.cell_of(cell).y * stride;
    if (detail::window_fits(placement.offset.x + left, level_width) &&
        detail::window_fits(placement.offset.y + top, level_height)) {
      const Box box{left, top, left + window, top + window};
      faces.add({placement.to_picture(box), scores[cell], {}});
    }
  });
}

/// Replaces each cluster of windows by their mean box, with their best score, best first.
/// A real face fires at several positions and levels, so clusters of under `min_votes` are dropped.
INGOT_PER_BUILD inline void merge(FaceList& faces, int min_votes = 3) {
  faces.reduce_groups(
      [](const Face& best, const Face& other) {
        // Against the smaller box, as the windows of one face differ much in size.
        return intersection(best.box, other.box).area() >
               std::min(best.box.area(), other.box.area()) / 2;
      },
      [min_votes](const Face* first, const Face* last) -> std::optional<Face> {
        if (last - first < min_votes) {
          return std::nullopt;
        }
        const float share = 1 / static_cast<float>(last - first);
        Box mean;
        for (const Face* face = first; face != last; ++face) {
          mean.left += share * face->box.left;
          mean.top += share * face->box.top;
          mean.right += share * face->box.right;
          mean.bottom += share * face->box.bottom;
        }
        return Face{mean, first->score, {}};
      });
}

}  // namespace ingot::vision::pyramid

#endif
#include "ingot/detail/config/epilogue.hpp"
