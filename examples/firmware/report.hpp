#pragma once

// What the programs say on the host's console.

#include <algorithm>
#include <cstdint>
#include <ingot/status.hpp>
#include <ingot/vision/faces.hpp>

#include "board.hpp"

/// Ends the program with the message of a failure.
inline void require(const ingot::Status& status) {
  board::require(static_cast<bool>(status), status.error().message());
}

inline void print_faces(const ingot::vision::FaceList& faces) {
  const auto whole = [](float value) { return static_cast<std::uint32_t>(std::max(value, 0.0F)); };
  for (const ingot::vision::Face& face : faces) {
    const ingot::vision::Box& box = face.box;
    board::print("face at (", whole(box.left), ", ", whole(box.top), ") size ", whole(box.width()),
                 "x", whole(box.height()), ", score ", whole(100 * face.score), "%\n");
  }
  board::print("faces: ", faces.size(), "\n");
}
