#pragma once

#include "files/picture.hpp"
#include "ingot/frame.hpp"

namespace ingot::files {

/// Whether the picture has the frame's own size, and so is taken to lie as the sensor does.
bool is_as_delivered(const Picture& picture, const Camera& camera);

/// The packed frame in which that camera would deliver a picture of 3 channels. Any other than the
/// above is upright, and is stretched and turned so that the plan sees all of it upright again. The
/// result is the same on every host.
compiler::Bytes to_frame(const Picture& picture, const Camera& camera);

}  // namespace ingot::files
