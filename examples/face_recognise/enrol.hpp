#pragma once

#include <string>

#include "gallery.hpp"
#include "models.hpp"

namespace face_recognise {

/// Embeds the faces in a folder's photographs. A photograph's name, or that of the subfolder that
/// it lies in, lists its people from left to right with commas between; `_` leaves one out.
/// Throws if a photograph has another number of faces than of names, or if nobody is enrolled.
Gallery enrol(const std::string& folder, Models& models);

}  // namespace face_recognise
