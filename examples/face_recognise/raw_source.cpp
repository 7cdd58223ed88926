#include "raw_source.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <ingot/vision/frame_bytes.hpp>

#include "frame_format.hpp"

namespace face_recognise {

RawSource::RawSource(const std::string& path, const ingot::FrameFormat& format)
    : file_(path, O_RDONLY),
      bytes_(ingot::vision::packed_bytes(format)),
      frame_{format, {{bytes_}}} {}

const ingot::Frame* RawSource::next(const StopFlag& stop) {
  std::size_t filled = 0;
  while (stop == 0) {
    if (filled == bytes_.size()) {
      return &frame_;
    }
    const ssize_t count = read(file_.descriptor(), &bytes_[filled], bytes_.size() - filled);
    if (count > 0) {
      filled += static_cast<std::size_t>(count);
    } else if (count == 0 && filled == 0) {
      break;
    } else if (count == 0) {
      file_.fail(fmt::format("it ends {} bytes into a frame, which with {} has {}", filled,
                             options_for(format()), bytes_.size()));
    } else if (errno == EAGAIN) {
      // Whoever made the pipe has set it not to block.
      pollfd wanted{file_.descriptor(), POLLIN, 0};
      poll(&wanted, 1, -1);
    } else if (errno != EINTR) {
      file_.fail_with_errno("cannot read it");
    }
  }
  return nullptr;
}

}  // namespace face_recognise
