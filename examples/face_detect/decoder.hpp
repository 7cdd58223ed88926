#pragma once

#include <functional>
#include <ingot/vision/faces.hpp>
#include <string>
#include <vector>

#include "network.hpp"
#include "settings.hpp"

namespace face_detect {

/// One family of models, bound to a network: how it is shown a scene, and how its outputs become
/// faces.
struct Decoder {
  /// Runs the network, and adds the faces that score at least `threshold`. Allocates nothing.
  std::function<void(const Scene& scene, float threshold, vision::FaceList& faces)> find;
  float usual_threshold = 0;
  bool has_landmarks = false;
  /// What had to be assumed, because the ports do not tell.
  std::string assumption = {};
  std::string name = {};
};

std::vector<std::string> decoder_names();

/// Throws if no decoder suits the network, or the named one does not. The network must outlive it.
Decoder choose_decoder(Network& network, const Settings& settings);

}  // namespace face_detect
