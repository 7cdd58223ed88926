#pragma once

#include <ingot/frame.hpp>
#include <string>

namespace face_recognise {

/// Reads FORMAT:WxH, as `ingot compile --camera` does. Throws if the text is anything else.
ingot::FrameFormat parse_frame_format(const std::string& text);

/// The options that spell a format, such as `--camera nv12:1280x720 --bt709`.
std::string options_for(const ingot::FrameFormat& format);

}  // namespace face_recognise
