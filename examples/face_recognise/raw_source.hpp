#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "file.hpp"
#include "source.hpp"

namespace face_recognise {

/// Frames one after another in a file or a pipe, with no header and no padding.
class RawSource : public Source {
 public:
  RawSource(const std::string& path, const ingot::FrameFormat& format);

  [[nodiscard]] const ingot::FrameFormat& format() const override { return frame_.format; }
  const ingot::Frame* next(const StopFlag& stop) override;

 private:
  File file_;
  std::vector<std::byte> bytes_;
  ingot::Frame frame_;
};

}  // namespace face_recognise
