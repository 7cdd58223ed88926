// Decodes UltraFace, slim or RFB, at any size: two outputs, a row an anchor, and no landmarks.
//
//     using namespace ingot::vision;
//     void find(const ultraface::Outputs& outputs, Size input, Size picture, FaceList& faces) {
//       ultraface::decode(outputs, input, letterbox(picture, input), 0.7F, faces);
//       suppress(faces);
//     }
//
// Each output must hold `anchor_count` rows, which is not checked.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "ingot/vision/anchors.hpp"
#include "ingot/vision/faces.hpp"
#include "ingot/vision/geometry.hpp"
#include "ingot/vision/plan_input.hpp"
#include "ingot/vision/resample.hpp"
#include "ingot/vision/values.hpp"

namespace ingot::vision::ultraface {

/// What an export's boxes hold. The two have the same shape.
enum class Boxes : std::uint8_t {
  corners,  ///< Left, top, right and bottom, as fractions of the input.
  offsets,  ///< From the anchors, in an export "without postprocessing".
};

struct Outputs {
  Values scores;  ///< 2 probabilities an anchor: background, then face.
  Values boxes;   ///< 4 values an anchor.
  Boxes form = Boxes::corners;
};

namespace detail {

struct Level {
  int stride;
  std::size_t anchors;
  std::array<float, 3> anchor_sides;
};

inline constexpr std::array<Level, 4> levels{
    {{8, 3, {10, 16, 24}}, {16, 2, {32, 48}}, {32, 2, {64, 96}}, {64, 3, {128, 192, 256}}}};

}  // namespace detail

/// What the model expects. As bytes, it suits `--frame --mean 127 --scale 0.0078125`.
INGOT_PER_BUILD constexpr InputFormat input_format(Size size) {
  return {size, Colours::rgb, Layout::channels_first, {127, 127, 127}, 1.0F / 128, true};
}

/// What a plan of the model expects, however it was compiled.
INGOT_PER_BUILD inline Result<InputFormat> input_format(const TensorInfo& input) {
  return vision::input_format(input, input_format(Size{}));
}

INGOT_PER_BUILD constexpr std::size_t anchor_count(Size input) {
  std::size_t count = 0;
  for (const detail::Level& level : detail::levels) {
    count += Grid::covering(input, level.stride, level.anchors).count();
  }
  return count;
}

/// Tells from the boxes of any one run what they hold: corners come in order, and offsets do not.
INGOT_PER_BUILD inline Boxes form_of(const Values& boxes, Size input) {
  const std::size_t count = anchor_count(input);
  std::size_t reversed = 0;
  for (std::size_t at = 0; at < 4 * count; at += 4) {
    reversed += boxes[at + 2] < boxes[at] || boxes[at + 3] < boxes[at + 1] ? 1 : 0;
  }
  // Quantisation may reverse a few of the smallest.
  return reversed > count / 4 ? Boxes::offsets : Boxes::corners;
}

/// Adds the anchors that score at least `threshold`. Call `suppress` afterwards.
INGOT_PER_BUILD inline void decode(const Outputs& outputs, Size input, const Placement& placement,
                                   float threshold, FaceList& faces) {
  const auto width = static_cast<float>(input.width);
  const auto height = static_cast<float>(input.height);
  std::size_t first = 0;
  for (const detail::Level& level : detail::levels) {
    const Grid grid = Grid::covering(input, level.stride, level.anchors);
    const Values scores = outputs.scores + (2 * first + 1);
    scores.each_at_least(threshold, grid.count(), 2, [&](std::size_t row) {
      const Values values = outputs.boxes + 4 * (first + row);
      const float side = level.anchor_sides[row % level.anchors];
      const Prior prior{grid.centre_of(row, input), std::min(side, width), std::min(side, height)};
      const Box box = outputs.form == Boxes::offsets ? prior.moved_by(values)
                                                     : Box{values[0] * width, values[1] * height,
                                                           values[2] * width, values[3] * height};
      faces.add({placement.to_picture(box), scores[2 * row], {}});
    });
    first += grid.count();
  }
}

}  // namespace ingot::vision::ultraface

#endif
#include "ingot/detail/config/epilogue.hpp"
