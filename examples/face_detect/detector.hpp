#pragma once

#include <cstddef>
#include <ingot/vision/faces.hpp>
#include <string>
#include <vector>

#include "decoder.hpp"
#include "network.hpp"
#include "settings.hpp"

namespace face_detect {

/// A plan of any family of face detectors, with all the memory that it needs.
class Detector {
 public:
  /// Candidates before suppression. A face brings up to a few dozen.
  static constexpr std::size_t max_candidates = 16384;

  /// Throws if the plan is no such detector. What it has to assume, it notes on standard error.
  Detector(const std::string& plan_path, const Settings& settings);

  /// The faces, best first, until the next call. Allocates nothing.
  const vision::FaceList& detect(const ingot::Frame& frame);
  /// The same for an upright picture of any size. For a plan that takes only a camera's frames, it
  /// allocates one and puts the picture in it.
  const vision::FaceList& detect(const vision::Picture& picture);

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const std::string& family() const { return decoder_.name; }
  [[nodiscard]] bool finds_landmarks() const { return decoder_.has_landmarks; }

 private:
  void choose_numbers(const Settings& settings);
  const vision::FaceList& find(const Scene& scene);

  Network network_;
  Decoder decoder_;
  float threshold_;
  std::vector<vision::Face> storage_;
  vision::FaceList faces_;
};

}  // namespace face_detect
