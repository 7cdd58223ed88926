#include "network.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <ingot/vision/plan_input.hpp>
#include <ingot/vision/warp.hpp>
#include <stdexcept>
#include <system_error>

namespace face_detect {
namespace {

void check(const ingot::Status& status) {
  if (!status) {
    throw std::runtime_error(status.error().message());
  }
}

AlignedBuffer read_file(const std::string& path) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error) {
    throw std::runtime_error(error.message());
  }
  AlignedBuffer bytes(static_cast<std::size_t>(size));
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size))) {
    throw std::runtime_error("cannot read the file");
  }
  return bytes;
}

bool is_number(const ingot::TensorInfo& input) {
  using ingot::Type;
  return input.bytes == ingot::size_of(input.type) && input.source == ingot::Source::Arena &&
         (input.type == Type::Float32 || input.type == Type::Int32 || input.type == Type::Int64);
}

void store(double value, ingot::Type type, ingot::Span<std::byte> place) {
  const auto copy = [&](auto converted) {
    std::memcpy(place.data(), &converted, sizeof converted);
  };
  if (type == ingot::Type::Float32) {
    return copy(static_cast<float>(value));
  }
  const auto whole = static_cast<std::int32_t>(std::clamp<double>(value, INT32_MIN, INT32_MAX));
  type == ingot::Type::Int32 ? copy(whole) : copy(std::int64_t{whole});
}

}  // namespace

vision::Size size_of(const Scene& scene) {
  if (const auto* frame = std::get_if<ingot::Frame>(&scene)) {
    return {static_cast<int>(frame->format.width), static_cast<int>(frame->format.height)};
  }
  return std::get<vision::Picture>(scene).size;
}

std::string describe(const ingot::TensorInfo& tensor) {
  return fmt::format("'{}' is {} [{}]", tensor.name, ingot::name_of(tensor.type),
                     fmt::join(tensor.shape, ", "));
}

Network::Network(const std::string& plan_path) : plan_bytes_(read_file(plan_path)) {
  const ingot::Plan opened = checked(ingot::Plan::open(plan_bytes_));
  sort_inputs(opened);
  arena_ = AlignedBuffer(opened.arena_bytes());
  interpreter_ = checked(ingot::Interpreter<>::open(opened, arena_));

  for (std::size_t step = 0; step < opened.step_count(); ++step) {
    if (interpreter_.falls_back(step)) {
      fmt::print(
          stderr,
          "warning: {}: it is for {}, so some steps will be slow; compile with --target {}\n",
          plan_path, opened.target(), INGOT_BEST_TARGET);
      break;
    }
  }

  const ingot::TensorInfo image = input();
  if (image.source == ingot::Source::Rows) {
    throw std::runtime_error("this program has whole frames; compile without --camera-rows");
  }
  if (image.camera) {
    camera_ = checked(opened.camera(image_));
    format_.size = camera_->input;
    return;
  }
  const bool is_colour = image.shape.size() != 4 || image.shape[1] == 3 || image.shape[3] == 3;
  expect({{}, is_colour ? vision::Colours::rgb : vision::Colours::grey});
  if (image.source == ingot::Source::Arena) {
    input_ = interpreter_.input_bytes(image_).data();
  } else {
    external_input_ = AlignedBuffer(image.bytes);
    input_ = external_input_.data();
    check(interpreter_.bind_input(image.name, external_input_));
  }
}

void Network::sort_inputs(const ingot::Plan& opened) {
  std::vector<std::string> tensors;
  for (std::size_t index = 0; index < opened.input_count(); ++index) {
    if (is_number(opened.input(index))) {
      numbers_.push_back({index});
    } else {
      image_ = index;
      tensors.push_back(describe(opened.input(index)));
    }
  }
  if (tensors.empty()) {
    throw std::runtime_error("the plan takes no image");
  }
  if (tensors.size() > 1) {
    throw std::runtime_error(fmt::format(
        "the plan must take one image, and otherwise single numbers, but {}. If it only "
        "decodes a detector's outputs, merge the two models first",
        fmt::join(tensors, ", ")));
  }
}

void Network::expect(const vision::InputFormat& model) {
  if (!camera_) {
    format_ = checked(vision::input_format(input(), model));
  }
}

vision::Values Network::output(std::size_t index) const {
  return checked(vision::Values::of(interpreter_, index));
}

std::size_t Network::output_length(std::size_t index) const {
  return interpreter_.output_bytes(index).size() / ingot::size_of(plan().output(index).type);
}

template <class Fill>
ingot::Status Network::fill_and_run(Fill fill) {
  const auto start = std::chrono::steady_clock::now();
  const ingot::Status filled = input().type == ingot::Type::UInt8
                                   ? fill(reinterpret_cast<std::uint8_t*>(input_))
                                   : fill(reinterpret_cast<float*>(input_));
  if (!filled) {
    return filled;
  }
  for (const Number& number : numbers_) {
    store(number.value, plan().input(number.input).type, interpreter_.input_bytes(number.input));
  }
  const auto middle = std::chrono::steady_clock::now();
  check(interpreter_.run());
  times_.filling += middle - start;
  times_.running += std::chrono::steady_clock::now() - middle;
  ++times_.runs;
  return {};
}

vision::Placement Network::run(const Scene& scene) {
  if (camera_) {
    const auto& frame = std::get<ingot::Frame>(scene);
    check(
        fill_and_run([&](auto* /*input*/) { return interpreter_.set_frame(input().name, frame); }));
    return camera_->placement;
  }
  const vision::Placement placement = vision::letterbox(size_of(scene), format_.size);
  run(scene, placement);
  return placement;
}

void Network::run(const Scene& scene, const vision::Placement& placement) {
  check(fill_and_run([&](auto* input) {
    if (const auto* frame = std::get_if<ingot::Frame>(&scene)) {
      return vision::resample(*frame, placement, format_, input);
    }
    vision::resample(std::get<vision::Picture>(scene), placement, format_, input);
    return ingot::Status();
  }));
}

bool Network::run(const ingot::Frame& frame, const vision::Transform& transform) {
  const ingot::Status status =
      fill_and_run([&](auto* input) { return vision::warp(frame, transform, format_, input); });
  if (status.error().code() == ingot::ErrorCode::bad_index) {
    return false;
  }
  check(status);
  return true;
}

}  // namespace face_detect
