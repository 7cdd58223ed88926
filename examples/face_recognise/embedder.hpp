#pragma once

#include <ingot/vision/faces.hpp>
#include <string>
#include <vector>

#include "gallery.hpp"
#include "network.hpp"

namespace face_recognise {

namespace vision = ingot::vision;

/// A plan that turns an aligned face into one vector, such as MobileFaceNet. A plan that takes
/// floats gets RGB from -1 to 1; one compiled with --frame gets RGB bytes.
class Embedder {
 public:
  /// Throws if the plan is anything else.
  explicit Embedder(const std::string& plan_path);

  /// Aligns a face, and embeds it. The result lasts until the next call, and is empty for a face
  /// that cannot be aligned or has no direction. Allocates nothing.
  Embedding embed(const ingot::Frame& frame, const vision::Face& face);

  [[nodiscard]] const face_detect::Network& network() const { return network_; }

 private:
  face_detect::Network network_;
  vision::Values output_;
  std::vector<float> embedding_;
};

}  // namespace face_recognise
