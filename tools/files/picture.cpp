#include "files/picture.hpp"

#include <stb/stb_image.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <memory>
#include <sstream>

#include "compiler/refusal.hpp"
#include "ingot/vision/orientation.hpp"

namespace ingot::files {
namespace {

using compiler::refuse;

/// Resamples the middle axis of [outer, from, inner] to `to` samples. The filter widens as the
/// picture shrinks, so that every source pixel counts.
std::vector<std::uint8_t> resample(const std::vector<std::uint8_t>& source, std::size_t outer,
                                   std::size_t from, std::size_t to, std::size_t inner) {
  const double step = static_cast<double>(from) / static_cast<double>(to);
  const double radius = std::max(step, 1.0);
  std::vector<std::uint8_t> result(outer * to * inner);
  for (std::size_t index = 0; index < result.size(); ++index) {
    const std::size_t position = index / inner % to;
    const std::uint8_t* line = &source[index / inner / to * from * inner + index % inner];
    const double centre = (static_cast<double>(position) + 0.5) * step;
    const auto first = static_cast<std::size_t>(std::max(centre - radius, 0.0));
    const std::size_t end = std::min(static_cast<std::size_t>(centre + radius) + 1, from);
    double sum = 0;
    double total_weight = 0;
    for (std::size_t tap = first; tap < end; ++tap) {
      const double weight =
          std::max(radius - std::abs(static_cast<double>(tap) + 0.5 - centre), 0.0);
      sum += weight * line[tap * inner];
      total_weight += weight;
    }
    result[index] = static_cast<std::uint8_t>(std::lround(sum / total_weight));
  }
  return result;
}

/// Feeds stb, and notices what it does not: that it needed bytes from past the end of the file.
struct Feed {
  Span<const std::byte> rest;
  /// stb first reads ahead into a buffer of its own, which it need not fill.
  const char* read_ahead = nullptr;
  bool cut_short = false;

  static int read(void* self, char* bytes, int wanted) {
    Feed& feed = *static_cast<Feed*>(self);
    const auto count = static_cast<int>(std::min<std::size_t>(wanted, feed.rest.size()));
    feed.read_ahead = feed.read_ahead == nullptr ? bytes : feed.read_ahead;
    feed.cut_short |= count < wanted && (count == 0 || bytes != feed.read_ahead);
    std::copy_n(feed.rest.data(), count, reinterpret_cast<std::byte*>(bytes));
    skip(self, count);
    return count;
  }

  static void skip(void* self, int wanted) {
    Span<const std::byte>& rest = static_cast<Feed*>(self)->rest;
    const std::size_t count = std::min<std::size_t>(wanted, rest.size());
    rest = {rest.data() + count, rest.size() - count};
  }

  static int at_end(void* self) { return static_cast<Feed*>(self)->rest.empty() ? 1 : 0; }
};

/// stb takes every PNM's values to run to 255, and reads 16-bit ones in the wrong byte order.
void require_plain_pnm(Span<const std::byte> file) {
  constexpr std::size_t longest_header = 4096;
  std::istringstream header(std::string(reinterpret_cast<const char*>(file.data()),
                                        std::min(file.size(), longest_header)));
  if (header.get() != 'P') {
    return;
  }
  // The kind, the width, the height and the largest value.
  long number = 0;
  for (int field = 0; field < 4; ++field) {
    while ((header >> std::ws).peek() == '#') {
      header.ignore(longest_header, '\n');
    }
    header >> number;
  }
  if (number != 255) {
    refuse("the picture's values run to {}; save it with 255 as the largest, or as PNG", number);
  }
}

bool is_channel_count(std::size_t size) {
  return size == 1 || size == 3 || size == 4;
}

}  // namespace

Picture decode_picture(Span<const std::byte> file, std::size_t channels) {
  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const auto size = static_cast<int>(std::min<std::size_t>(file.size(), INT_MAX));
  int width = 0;
  int height = 0;
  int stored_channels = 0;
  if (stbi_info_from_memory(bytes, size, &width, &height, &stored_channels) == 0) {
    refuse("it is not a PNG, JPEG, BMP or PNM picture");
  }
  // A BMP that is stored top row first states a negative height.
  const std::int64_t pixels = std::abs(std::int64_t{width} * height);
  if (pixels == 0 || pixels > static_cast<std::int64_t>(max_picture_pixels)) {
    refuse("the picture is {}x{}; it must have from 1 to {} pixels", width, height,
           max_picture_pixels);
  }
  require_plain_pnm(file);
  Feed feed{file};
  const stbi_io_callbacks callbacks{Feed::read, Feed::skip, Feed::at_end};
  const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
      stbi_load_from_callbacks(&callbacks, &feed, &width, &height, &stored_channels,
                               static_cast<int>(channels)),
      stbi_image_free);
  if (feed.cut_short) {
    refuse("the picture is cut short");
  }
  if (decoded == nullptr) {
    const char* reason = stbi_failure_reason();
    refuse("the picture cannot be decoded: {}", reason != nullptr ? reason : "it is damaged");
  }
  const vision::Picture stored{
      decoded.get(), {width, height}, static_cast<int>(channels), width * channels};
  const vision::Orientation orientation = vision::jpeg_orientation(file);
  const vision::Size upright = orientation.upright(stored.size);
  Picture picture{static_cast<std::size_t>(upright.height), static_cast<std::size_t>(upright.width),
                  channels, std::vector<std::uint8_t>(pixels * channels)};
  vision::turn_upright(stored, orientation, picture.pixels.data());
  return picture;
}

Picture resize(const Picture& picture, std::size_t height, std::size_t width) {
  const std::size_t channels = picture.channels;
  // The order that keeps the picture between the two passes smaller.
  if (height * picture.width < picture.height * width) {
    const auto rows = resample(picture.pixels, 1, picture.height, height, picture.width * channels);
    return {height, width, channels, resample(rows, height, picture.width, width, channels)};
  }
  const auto columns = resample(picture.pixels, picture.height, picture.width, width, channels);
  return {height, width, channels, resample(columns, 1, picture.height, height, width * channels)};
}

std::optional<ImageLayout> image_layout(Type type, const compiler::Shape& shape) {
  const bool one_image = shape.size() == 3 || (shape.size() == 4 && shape.front() == 1);
  if (!one_image || compiler::element_count(shape) == 0 ||
      (type != Type::UInt8 && type != Type::Float32)) {
    return std::nullopt;
  }
  const std::vector<std::size_t> sizes(shape.end() - 3, shape.end());
  // Where both readings fit, bytes are taken for a camera's frame and floats for ONNX's planes.
  if (is_channel_count(sizes[0]) && (type == Type::Float32 || !is_channel_count(sizes[2]))) {
    return ImageLayout{sizes[1], sizes[2], sizes[0], true};
  }
  if (is_channel_count(sizes[2])) {
    return ImageLayout{sizes[0], sizes[1], sizes[2], false};
  }
  return std::nullopt;
}

compiler::Array to_tensor(const Picture& picture, Type type, const compiler::Shape& shape) {
  const ImageLayout layout = image_layout(type, shape).value();
  std::vector<std::uint8_t> values = resize(picture, layout.height, layout.width).pixels;
  if (layout.channels_first) {
    const std::vector<std::uint8_t> pixels = values;
    const std::size_t plane = layout.height * layout.width;
    for (std::size_t index = 0; index < pixels.size(); ++index) {
      values[index % layout.channels * plane + index / layout.channels] = pixels[index];
    }
  }
  if (type == Type::UInt8) {
    return compiler::Array::of(shape, values);
  }
  return compiler::Array::of(shape, std::vector<float>(values.begin(), values.end()));
}

}  // namespace ingot::files
