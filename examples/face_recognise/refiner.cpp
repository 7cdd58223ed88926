#include "refiner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <ingot/vision/align.hpp>
#include <ingot/vision/warp.hpp>
#include <stdexcept>

namespace face_recognise {

void require_landmarks(const face_detect::Detector& detector, const std::string& plan_path) {
  if (!detector.finds_landmarks()) {
    throw std::runtime_error(fmt::format(
        "{}: this {} detector gives no landmarks, which alignment needs; YuNet is one that does",
        plan_path, detector.family()));
  }
}

Refiner::Refiner(const std::optional<std::string>& plan_path) {
  if (!plan_path) {
    return;
  }
  const face_detect::Detector& detector = detector_.emplace(*plan_path, face_detect::Settings());
  require_landmarks(detector, *plan_path);
  if (detector.network().camera()) {
    throw std::runtime_error(
        fmt::format("{}: --refine shows it one face; compile without --camera", *plan_path));
  }
  const vision::Size size = detector.network().input_size();
  rgb_.resize(std::size_t{3} * size.width * size.height);
}

vision::Face Refiner::refine(const ingot::Frame& frame, vision::Face face) {
  if (!detector_ || !face.landmarks) {
    return face;
  }
  // The face fills the middle half, since a detector needs to see the whole head.
  const vision::Size size = detector_->network().input_size();
  const vision::Point middle{static_cast<float>(size.width) / 2,
                             static_cast<float>(size.height) / 2};
  vision::Landmarks wanted = vision::arcface_template(size);
  for (vision::Point& point : wanted) {
    point = {(point.x + middle.x) / 2, (point.y + middle.y) / 2};
  }
  const std::optional<vision::Transform> view = vision::fit_similarity(*face.landmarks, wanted);
  if (!view || !vision::warp(frame, *view, {size}, rgb_.data())) {
    return face;
  }
  const vision::FaceList& seen =
      detector_->detect(vision::Picture{rgb_.data(), size, 3, std::size_t{3} * size.width});
  const vision::Face* const same =
      std::find_if(seen.begin(), seen.end(), [&](const vision::Face& other) {
        return vision::intersection(other.box, vision::Box::around(middle, 1, 1)).area() > 0;
      });
  if (same != seen.end() && same->landmarks) {
    std::transform(same->landmarks->begin(), same->landmarks->end(), face.landmarks->begin(),
                   [&](vision::Point point) { return view->to_picture(point); });
  }
  return face;
}

}  // namespace face_recognise
