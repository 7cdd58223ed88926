#pragma once

#include "detector.hpp"
#include "embedder.hpp"
#include "refiner.hpp"

namespace face_recognise {

/// What a face goes through, in a photograph and in a frame alike.
struct Models {
  face_detect::Detector detector;
  Refiner refiner;
  Embedder embedder;
};

}  // namespace face_recognise
