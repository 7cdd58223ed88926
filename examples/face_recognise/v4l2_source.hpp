#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "source.hpp"
#include "v4l2_device.hpp"
#include "v4l2_format.hpp"

namespace face_recognise {

/// A camera's newest frame, where its driver has put it. Closing the device ends the stream.
class V4l2Source : public Source {
 public:
  /// `negotiate` says what becomes of `wanted`. The stream starts with the first `next`.
  V4l2Source(const std::string& path, const std::optional<ingot::FrameFormat>& wanted);

  [[nodiscard]] const ingot::FrameFormat& format() const override { return format_.frame; }
  const ingot::Frame* next(const StopFlag& stop) override;
  [[nodiscard]] std::size_t dropped() const override { return dropped_; }

 private:
  struct Unmap {
    std::size_t length;
    void operator()(std::byte* start) const;
  };
  using Mapping = std::unique_ptr<std::byte, Unmap>;
  class Request;

  void map_buffers();
  /// Takes every buffer from the driver, queues them all, and starts the stream.
  void restart();
  void give_back();
  void enqueue(std::uint32_t index);
  /// Takes the filled buffers, and holds the newest that is sound.
  void take_newest();
  [[nodiscard]] ingot::Frame frame_in(const Request& filled) const;
  void count_failure(const char* cause);
  void wait();

  V4l2Device device_;
  V4l2Format format_;
  std::vector<std::array<Mapping, ingot::max_planes>> buffers_;
  bool is_streaming_ = false;
  /// The buffer that `frame_` lies in.
  std::optional<std::uint32_t> held_;
  ingot::Frame frame_;
  std::size_t dropped_ = 0;
  std::size_t failures_in_a_row_ = 0;
};

}  // namespace face_recognise
