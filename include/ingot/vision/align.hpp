// Finds how to turn, scale and shift a face so that its landmarks lie where a recogniser expects.
//
//     using namespace ingot::vision;
//     Point middle_of(const Landmarks& landmarks) {
//       const std::optional<Transform> transform = align(landmarks, {112, 112});
//       return transform ? transform->to_picture({56, 56}) : landmarks[2];
//     }
//
// warp.hpp then fills the recogniser's input.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <algorithm>
#include <cstddef>
#include <optional>

#include "ingot/detail/base/ieee.hpp"
#include "ingot/vision/faces.hpp"
#include "ingot/vision/geometry.hpp"
#include "ingot/vision/transform.hpp"

namespace ingot::vision {

/// Where ArcFace, MobileFaceNet, SFace and their like have the landmarks. The template is for
/// 112 x 112; it is scaled to the input's height and centred, which for 96 x 112 is SphereFace's.
INGOT_PER_BUILD constexpr Landmarks arcface_template(Size input) {
  Landmarks points{{{38.2946F, 51.6963F},
                    {73.5318F, 51.5014F},
                    {56.0252F, 71.7366F},
                    {41.5493F, 92.3655F},
                    {70.7299F, 92.2041F}}};
  const float scale = static_cast<float>(input.height) / 112;
  for (Point& point : points) {
    point = {point.x * scale + static_cast<float>(input.width - input.height) / 2, point.y * scale};
  }
  return points;
}

/// The similarity that brings `landmarks` nearest to `wanted`, by least squares. It mirrors if that
/// fits better, as it does when the detector saw the picture mirrored. There is none for landmarks
/// that all coincide, or are not finite.
INGOT_PER_BUILD inline std::optional<Transform> fit_similarity(const Landmarks& landmarks,
                                                               const Landmarks& wanted) {
  const auto mean_of = [](const Landmarks& points) {
    Point sum;
    for (const Point point : points) {
      sum = {sum.x + point.x, sum.y + point.y};
    }
    const auto count = static_cast<float>(points.size());
    return Point{sum.x / count, sum.y / count};
  };
  const Point from_mean = mean_of(landmarks);
  const Point to_mean = mean_of(wanted);
  // As complex numbers, the best factor is the sum of to x conj(from), over that of |from|^2.
  Point direct;
  Point mirrored;
  float spread = 0;
  for (std::size_t index = 0; index < landmarks.size(); ++index) {
    const Point from{landmarks[index].x - from_mean.x, landmarks[index].y - from_mean.y};
    const Point to{wanted[index].x - to_mean.x, wanted[index].y - to_mean.y};
    direct = {direct.x + to.x * from.x + to.y * from.y, direct.y + to.y * from.x - to.x * from.y};
    mirrored = {mirrored.x + to.x * from.x - to.y * from.y,
                mirrored.y + to.y * from.x + to.x * from.y};
    spread += from.x * from.x + from.y * from.y;
  }
  const auto norm = [](Point point) { return point.x * point.x + point.y * point.y; };
  const bool mirrors = norm(mirrored) > norm(direct);
  const Point best = mirrors ? mirrored : direct;
  constexpr float least_spread = 1e-3F;
  if (!ingot::detail::is_finite(norm(best)) || !ingot::detail::is_finite(spread) ||
      std::min(norm(best), spread) < least_spread) {
    return std::nullopt;
  }
  // A warp goes the other way, so this is the inverse.
  const Point step{best.x * spread / norm(best), best.y * spread / norm(best)};
  Transform transform = mirrors ? Transform{from_mean, {step.x, step.y}, {step.y, -step.x}}
                                : Transform{from_mean, {step.x, -step.y}, {step.y, step.x}};
  transform.origin = transform.to_picture({-to_mean.x, -to_mean.y});
  return transform;
}

/// Fits a face to `arcface_template`.
INGOT_PER_BUILD inline std::optional<Transform> align(const Landmarks& landmarks, Size input) {
  return fit_similarity(landmarks, arcface_template(input));
}

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
