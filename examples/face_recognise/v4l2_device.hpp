#pragma once

#include <linux/videodev2.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "file.hpp"

namespace face_recognise {

/// An open V4L2 node that can stream captured frames. Its calls never block.
class V4l2Device : public File {
 public:
  /// Throws if the node is anything else.
  explicit V4l2Device(const std::string& path);

  /// V4L2_BUF_TYPE_VIDEO_CAPTURE, or its form for the multi-planar API.
  [[nodiscard]] std::uint32_t buffer_type() const { return buffer_type_; }
  [[nodiscard]] bool is_multi_planar() const { return V4L2_TYPE_IS_MULTIPLANAR(buffer_type_); }

  /// An ioctl, tried again if a signal interrupts it. A failure leaves its cause in `errno`.
  [[nodiscard]] bool try_call(unsigned long request, void* argument) const;
  /// The same, but it throws with `complaint` and that cause.
  void call(unsigned long request, void* argument, std::string_view complaint) const;

 private:
  std::uint32_t buffer_type_ = V4L2_BUF_TYPE_VIDEO_CAPTURE;
};

}  // namespace face_recognise
