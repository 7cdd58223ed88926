#pragma once

#include <array>
#include <chrono>
#include <cstddef>

#include "network.hpp"

namespace face_recognise {

enum class Stage { wait, resize, detect, decode, refine, align, embed, match };

/// Where the time went, for one frame or for many.
class StageTimes {
 public:
  /// Gives the time since the last call, or since it was made, to a stage.
  void lap(Stage stage);
  /// Likewise, but what a network took in that time goes to two other stages.
  void lap(Stage stage, const face_detect::Network::Times& before,
           const face_detect::Network::Times& after, Stage filling, Stage running);

  void add(const StageTimes& other);
  /// Finishes a line with each stage's milliseconds, divided by `frames`. Allocates nothing.
  void print(std::size_t frames = 1) const;

 private:
  static constexpr std::array names{"wait",   "resize", "detect", "decode",
                                    "refine", "align",  "embed",  "match"};

  face_detect::Milliseconds& of(Stage stage) { return times_[static_cast<std::size_t>(stage)]; }

  std::array<face_detect::Milliseconds, names.size()> times_{};
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace face_recognise
