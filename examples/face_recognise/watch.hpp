#pragma once

#include <cstddef>
#include <cstdint>

#include "gallery.hpp"
#include "models.hpp"
#include "source.hpp"

namespace face_recognise {

struct Limits {
  /// The lowest at which a face gets its nearest name.
  float similarity = 0.45F;
  std::size_t frames = SIZE_MAX;
  /// How many of a frame's faces to embed, best first. Each takes one run of the embedder.
  std::size_t faces = SIZE_MAX;
};

/// Prints who is in each frame and where its time went, and in the end the mean of those times. It
/// allocates nothing for a frame.
void watch(Source& source, Models& models, const Gallery& gallery, const Limits& limits,
           const StopFlag& stop);

}  // namespace face_recognise
