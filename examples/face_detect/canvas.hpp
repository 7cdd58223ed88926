#pragma once

#include <array>
#include <cstdint>
#include <ingot/frame.hpp>
#include <ingot/vision/faces.hpp>
#include <ingot/vision/resample.hpp>
#include <string>
#include <vector>

namespace face_detect {

/// An RGB picture from a file, turned upright, on which faces can be drawn.
class Canvas {
 public:
  /// Throws if the file is not a picture.
  explicit Canvas(const std::string& path);

  [[nodiscard]] ingot::vision::Picture picture() const;
  [[nodiscard]] ingot::Frame frame() const;

  /// Draws the box and any landmarks, as far as they lie in the picture.
  void draw(const ingot::vision::Face& face);

  /// Throws if the file cannot be written.
  void save_png(const std::string& path) const;

 private:
  using Colour = std::array<std::uint8_t, 3>;
  static constexpr int channels = 3;

  void fill(const ingot::vision::Box& box, Colour colour);

  ingot::vision::Size size_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace face_detect
