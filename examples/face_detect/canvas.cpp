#include "canvas.hpp"

#include <fmt/format.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <fstream>
#include <ingot/vision/picture_orientation.hpp>
#include <iterator>
#include <memory>
#include <stdexcept>

namespace face_detect {

using ingot::vision::Box;

Canvas::Canvas(const std::string& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) {
    throw std::runtime_error(
        fmt::format("{}: cannot read the picture: {}", path, std::strerror(errno)));
  }
  const std::vector<stbi_uc> file(std::istreambuf_iterator<char>(stream), {});
  ingot::vision::Size size;
  const std::unique_ptr<stbi_uc, void (*)(void*)> stored(
      stbi_load_from_memory(file.data(),
                            static_cast<int>(std::min<std::size_t>(file.size(), INT_MAX)),
                            &size.width, &size.height, nullptr, channels),
      stbi_image_free);
  if (!stored) {
    throw std::runtime_error(
        fmt::format("{}: cannot read the picture: {}", path, stbi_failure_reason()));
  }
  if (size.width <= 0 || size.height <= 0) {
    throw std::runtime_error(fmt::format("{}: the picture is empty", path));
  }
  const auto orientation = ingot::vision::picture_orientation(
      {reinterpret_cast<const std::byte*>(file.data()), file.size()});
  const std::size_t row_bytes = static_cast<std::size_t>(size.width) * channels;
  size_ = orientation.upright(size);
  pixels_.resize(row_bytes * size.height);
  ingot::vision::turn_upright({stored.get(), size, channels, row_bytes}, orientation,
                              pixels_.data());
}

ingot::vision::Picture Canvas::picture() const {
  return {pixels_.data(), size_, channels, static_cast<std::size_t>(size_.width) * channels};
}

ingot::Frame Canvas::frame() const {
  return {{ingot::PixelFormat::rgb, static_cast<std::uint32_t>(size_.width),
           static_cast<std::uint32_t>(size_.height)},
          {{{reinterpret_cast<const std::byte*>(pixels_.data()), pixels_.size()}}}};
}

void Canvas::draw(const ingot::vision::Face& face) {
  constexpr Colour green{0, 255, 0};
  constexpr Colour red{255, 40, 40};
  const auto line = static_cast<float>(std::max({2, size_.width / 700, size_.height / 700}));
  const auto [left, top, right, bottom] = face.box;
  fill({left, top, right, top + line}, green);
  fill({left, bottom - line, right, bottom}, green);
  fill({left, top, left + line, bottom}, green);
  fill({right - line, top, right, bottom}, green);
  if (face.landmarks) {
    for (const ingot::vision::Point point : *face.landmarks) {
      fill(Box::around(point, 2 * line, 2 * line), red);
    }
  }
}

void Canvas::fill(const Box& box, Colour colour) {
  // Unlike std::clamp, fmax also disposes of a NaN from a faulty model.
  const auto pixel_at = [](float position, int extent) {
    return static_cast<std::size_t>(std::fmin(std::fmax(position + 0.5, 0), extent));
  };
  const std::size_t left = pixel_at(box.left, size_.width);
  const std::size_t right = pixel_at(box.right, size_.width);
  const std::size_t bottom = pixel_at(box.bottom, size_.height);
  for (std::size_t row = pixel_at(box.top, size_.height); row < bottom; ++row) {
    std::uint8_t* line = pixels_.data() + row * picture().row_stride;
    for (std::size_t column = left; column < right; ++column) {
      std::copy(colour.begin(), colour.end(), line + column * channels);
    }
  }
}

void Canvas::save_png(const std::string& path) const {
  // Through a stream, because stbi_write_png does not notice a full disk.
  std::ofstream file(path, std::ios::binary);
  const auto write = [](void* stream, void* bytes, int size) {
    static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(bytes), size);
  };
  if (!file ||
      stbi_write_png_to_func(write, &file, size_.width, size_.height, channels, pixels_.data(),
                             0) == 0 ||
      !file.flush()) {
    throw std::runtime_error(fmt::format("{}: cannot write the picture", path));
  }
}

}  // namespace face_detect
