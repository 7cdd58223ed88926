#pragma once

#include <ingot/vision/faces.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "network.hpp"

namespace face_detect {

struct Settings {
  /// One of `decoder_names()`, or empty to choose from the plan's outputs.
  std::string decoder;
  /// The lowest score that counts as a face. Each decoder has its own default.
  std::optional<float> threshold;
  /// For the pyramid: the side of the smallest face to look for, in the picture's pixels.
  std::optional<float> smallest_face;
};

/// One family of models: how it is shown a picture, and how its outputs become faces.
class Detector {
 public:
  virtual ~Detector() = default;

  /// Fills an empty list with the picture's faces, best first. Allocates nothing.
  virtual void detect(const vision::Picture& picture, vision::FaceList& faces) = 0;
};

std::vector<std::string> decoder_names();

/// Throws if the network does not suit the decoder. The network must outlive the detector.
std::unique_ptr<Detector> make_detector(Network& network, const Settings& settings);

}  // namespace face_detect
