#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "detector.hpp"

namespace face_recognise {

namespace vision = ingot::vision;

/// Takes a second look at a face, enlarged and turned upright, with a detector that has a small
/// input. Detectors place the landmarks of small or tilted faces badly, which spoils alignment.
class Refiner {
 public:
  /// With no plan it leaves faces as they are. Throws if the plan does not suit.
  explicit Refiner(const std::optional<std::string>& plan_path);

  /// The face with better landmarks, if the second look finds it again. Allocates nothing.
  vision::Face refine(const ingot::Frame& frame, vision::Face face);

 private:
  std::optional<face_detect::Detector> detector_;
  std::vector<std::uint8_t> rgb_;
};

/// Throws unless the detector of that plan finds landmarks.
void require_landmarks(const face_detect::Detector& detector, const std::string& plan_path);

}  // namespace face_recognise
