#include "detector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <ingot/vision/frame_bytes.hpp>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace face_detect {
namespace {

bool mentions(std::string_view name, std::initializer_list<std::string_view> words) {
  std::string lower(name);
  std::transform(lower.begin(), lower.end(), lower.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

/// Where a picture goes in a camera's frame, for the model to see all of it, and upright.
vision::Placement place_in_view(vision::Size picture, const ingot::Camera& camera) {
  const auto whole = [](vision::Size size) {
    return vision::Box{0, 0, static_cast<float>(size.width), static_cast<float>(size.height)};
  };
  const vision::Box view = vision::intersection(camera.placement.to_picture(whole(camera.input)),
                                                whole(camera.placement.picture));
  vision::Orientation inverse = camera.placement.orientation;
  if (inverse.transposes) {
    std::swap(inverse.mirrors_x, inverse.mirrors_y);
  }
  const vision::Box turned = whole(inverse.upright(picture));
  const float scale = std::min(view.width() / turned.width(), view.height() / turned.height());
  return {scale, {-view.left, -view.top}, 1, inverse, picture};
}

}  // namespace

Detector::Detector(const std::string& plan_path, const Settings& settings) try
    : network_(plan_path),
      decoder_(choose_decoder(network_, settings)),
      threshold_(settings.threshold.value_or(decoder_.usual_threshold)),
      storage_(max_candidates),
      faces_(storage_.data(), storage_.size()) {
  choose_numbers(settings);
  if (!decoder_.assumption.empty()) {
    fmt::print(stderr, "note: {}\n", decoder_.assumption);
  }
} catch (const std::runtime_error& error) {
  throw std::runtime_error(fmt::format("{}: {}", plan_path, error.what()));
}

void Detector::choose_numbers(const Settings& settings) {
  std::vector<std::optional<double>> given(network_.plan().input_count());
  for (const auto& [name, value] : settings.numbers) {
    const std::size_t input = checked(network_.plan().find_input(name));
    if (name == network_.input().name || !std::isfinite(value)) {
      throw std::runtime_error(fmt::format("input '{}' cannot be set to {}", name, value));
    }
    given[input] = value;
  }
  for (Network::Number& number : network_.numbers()) {
    const ingot::TensorInfo input = network_.plan().input(number.input);
    if (given[number.input]) {
      number.value = *given[number.input];
    } else if (input.type != ingot::Type::Float32 && mentions(input.name, {"max", "top", "keep"})) {
      number.value = max_candidates;
    } else if (mentions(input.name, {"iou", "overlap"})) {
      number.value = settings.overlap;
    } else if (mentions(input.name, {"score", "conf", "prob"})) {
      number.value = threshold_;
    } else {
      throw std::runtime_error(
          fmt::format("the meaning of input '{0}' is unknown; give its value with --set {0}=NUMBER",
                      input.name));
    }
  }
}

const vision::FaceList& Detector::find(const Scene& scene) {
  faces_.clear();
  decoder_.find(scene, threshold_, faces_);
  return faces_;
}

const vision::FaceList& Detector::detect(const ingot::Frame& frame) {
  return find(frame);
}

const vision::FaceList& Detector::detect(const vision::Picture& picture) {
  if (!network_.camera()) {
    return find(picture);
  }
  const ingot::Camera& camera = *network_.camera();
  const vision::Size size = camera.placement.picture;
  const vision::Placement placement = place_in_view(picture.size, camera);
  const std::size_t row_bytes = std::size_t{3} * camera.format.width;
  std::vector<std::uint8_t> rgb(row_bytes * camera.format.height);
  std::vector<std::byte> bytes(vision::packed_bytes(camera.format));
  vision::resample(picture, placement, {size}, rgb.data());
  find(checked(vision::pack({rgb.data(), size, 3, row_bytes}, camera.format, bytes)));

  for (std::size_t index = 0; index < faces_.size(); ++index) {
    vision::Face& face = storage_[index];
    face.box = placement.to_picture(face.box);
    for (std::size_t point = 0; face.landmarks && point < face.landmarks->size(); ++point) {
      (*face.landmarks)[point] = placement.to_picture((*face.landmarks)[point]);
    }
  }
  return faces_;
}

}  // namespace face_detect
