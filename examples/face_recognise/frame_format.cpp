#include "frame_format.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <cstdio>
#include <ingot/vision/frame_bytes.hpp>
#include <stdexcept>

namespace face_recognise {

ingot::FrameFormat parse_frame_format(const std::string& text) {
  char name[16] = "";
  unsigned width = 0;
  unsigned height = 0;
  char rest = 0;
  const bool is_whole =
      std::sscanf(text.c_str(), "%15[^:]:%6ux%6u%c", name, &width, &height, &rest) == 3;
  std::string names;
  for (std::uint8_t number = 0; ingot::name_of(ingot::PixelFormat{number}) != nullptr; ++number) {
    const ingot::FrameFormat format{ingot::PixelFormat{number}, width, height};
    const std::string known = ingot::name_of(format.pixels);
    if (is_whole && known == name && ingot::vision::packed_bytes(format) != 0) {
      return format;
    }
    names += (names.empty() ? "" : ", ") + known;
  }
  throw std::runtime_error(fmt::format(
      "'{}' is not FORMAT:WIDTHxHEIGHT, with sides from 1 to 16384 and one of {}", text, names));
}

std::string options_for(const ingot::FrameFormat& format) {
  const bool is_yuv = format.pixels >= ingot::PixelFormat::yuyv;
  return fmt::format("--camera {}:{}x{}{}{}", ingot::name_of(format.pixels), format.width,
                     format.height, is_yuv && format.full_range ? " --full-range" : "",
                     is_yuv && format.matrix == ingot::YuvMatrix::bt709 ? " --bt709" : "");
}

}  // namespace face_recognise
