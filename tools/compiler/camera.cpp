#include "compiler/camera.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "compiler/refusal.hpp"
#include "ingot/detail/base/fitting.hpp"

namespace ingot::compiler {
namespace {

void check_format(const FrameFormat& format) {
  const std::string given =
      fmt::format("--camera={}:{}x{}", name_of(format.pixels), format.width, format.height);
  if (!detail::is_sound(format)) {
    refuse("{}: each side must be from 1 to {}", given, detail::max_frame_side);
  }
  if (detail::is_planar(format.pixels) && (format.width % 2 != 0 || format.height % 2 != 0)) {
    refuse("{}: the width and height must be even, as 2 x 2 pixels share their chroma", given);
  }
  if (detail::is_yuv(format.pixels) && format.width % 2 != 0) {
    refuse("{}: the width must be even, as two pixels share their chroma", given);
  }
  if (!detail::is_yuv(format.pixels) && (format.full_range || format.matrix != YuvMatrix::bt601)) {
    refuse("{}: {} is for YUV, which this is not", given,
           format.full_range ? "--full-range" : "--bt709");
  }
}

}  // namespace

std::vector<std::string> pixel_format_names() {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < detail::pixel_format_count; ++index) {
    names.emplace_back(name_of(static_cast<PixelFormat>(index)));
  }
  return names;
}

PixelFormat pixel_format_named(std::string_view name) {
  const std::map<std::string_view, std::string_view> synonyms{
      {"gray", "grey"}, {"yuy2", "yuyv"},      {"yuyv422", "yuyv"}, {"uyvy422", "uyvy"},
      {"yu12", "i420"}, {"yuv420", "i420"},    {"yuv420p", "i420"}, {"rgb24", "rgb"},
      {"bgr24", "bgr"}, {"rgb565le", "rgb565"}};
  std::string plain(name);
  std::transform(plain.begin(), plain.end(), plain.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
  const auto synonym = synonyms.find(plain);
  const std::vector<std::string> names = pixel_format_names();
  const auto found =
      std::find(names.begin(), names.end(), synonym == synonyms.end() ? plain : synonym->second);
  if (found == names.end()) {
    refuse("--camera: no format is named {}; there are {}", quote(name), fmt::join(names, ", "));
  }
  return static_cast<PixelFormat>(found - names.begin());
}

std::vector<std::string> fit_names() {
  return {"letterbox", "stretch", "crop"};
}

vision::Fit fit_named(const std::string& name) {
  const std::vector<std::string> names = fit_names();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    refuse("--fit must be one of {}, but got {}", fmt::join(names, ", "), quote(name));
  }
  return static_cast<vision::Fit>(found - names.begin());
}

void attach_camera(const Graph& graph, Port& input, const CameraOptions& options) {
  const FrameFormat& format = options.format;
  check_format(format);
  const Shape& image = graph[input.tensor].shape;
  if (image[3] != 1 && image[3] != 3) {
    refuse("--camera: input {} has {} channels, but a frame gives 1 or 3", quote(input.name),
           image[3]);
  }
  const vision::Size size{static_cast<int>(image[2]), static_cast<int>(image[1])};
  const vision::Placement placement =
      vision::fit_into({static_cast<int>(format.width), static_cast<int>(format.height)}, size,
                       options.fit, vision::turned(options.quarter_turns, options.mirrors));
  if (const detail::FrameAxes axes(format, placement);
      !axes.rows.fits_tables() || !axes.columns.fits_tables()) {
    refuse("--camera: {}x{} would shrink {:.1f} times to fit {}x{}; the limit is {}", format.width,
           format.height, 1 / std::min(axes.rows.scale, axes.columns.scale), size.width,
           size.height, detail::max_shrinking);
  }
  if (input.source == Source::Rows &&
      (placement.orientation.transposes || placement.orientation.mirrors_y)) {
    refuse(
        "--camera-rows: rows come from the top down, but --rotate={} needs the last one first\n"
        "  try: --external-input {}, or having the sensor flip the picture",
        90 * options.quarter_turns, input.name);
  }
  input.camera = Camera{format, size, placement};
}

}  // namespace ingot::compiler
