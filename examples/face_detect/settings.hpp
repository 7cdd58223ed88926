#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace face_detect {

struct Settings {
  /// One of `decoder_names()`, or empty to choose from the plan's outputs.
  std::string decoder;
  /// The lowest score that counts as a face. Each decoder has its own default.
  std::optional<float> threshold;
  /// The intersection over union above which the weaker of two faces is dropped.
  float overlap = 0.3F;
  /// For the pyramid: the side of the smallest face to look for, in the picture's pixels.
  std::optional<float> smallest_face;
  /// For rows: what the outputs' columns hold, as `column_names()` spell it.
  std::vector<std::string> columns;
  /// Values for the model's inputs beside the image.
  std::vector<std::pair<std::string, double>> numbers;
};

}  // namespace face_detect
