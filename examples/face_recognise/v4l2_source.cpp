#include "v4l2_source.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ingot/vision/frame_bytes.hpp>

namespace face_recognise {
namespace {

constexpr std::uint32_t wanted_buffers = 4;
constexpr int patience_seconds = 10;
/// A few damaged frames are usual as a camera starts.
constexpr std::size_t most_failures_in_a_row = 100;

}  // namespace

/// The argument of the ioctls on a buffer. It shows the single-planar API's as one plane.
class V4l2Source::Request {
 public:
  explicit Request(const V4l2Device& device, std::uint32_t index = 0) {
    buffer.type = device.buffer_type();
    buffer.memory = V4L2_MEMORY_MMAP;
    buffer.index = index;
    if (device.is_multi_planar()) {
      buffer.m.planes = planes_.data();
      buffer.length = ingot::max_planes;
    }
  }
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  [[nodiscard]] v4l2_plane plane(std::size_t piece) const {
    if (V4L2_TYPE_IS_MULTIPLANAR(buffer.type)) {
      return planes_[piece];
    }
    v4l2_plane only{};
    only.bytesused = buffer.bytesused;
    only.length = buffer.length;
    only.m.mem_offset = buffer.m.offset;
    return only;
  }

  v4l2_buffer buffer{};

 private:
  std::array<v4l2_plane, ingot::max_planes> planes_{};
};

void V4l2Source::Unmap::operator()(std::byte* start) const {
  munmap(start, length);
}

V4l2Source::V4l2Source(const std::string& path, const std::optional<ingot::FrameFormat>& wanted)
    : device_(path), format_(negotiate(device_, wanted)) {
  map_buffers();
}

void V4l2Source::map_buffers() {
  v4l2_requestbuffers granted{};
  granted.count = wanted_buffers;
  granted.type = device_.buffer_type();
  granted.memory = V4L2_MEMORY_MMAP;
  device_.call(VIDIOC_REQBUFS, &granted, "cannot get buffers to map");
  if (granted.count < 2) {
    device_.fail("its driver has no memory for two buffers; ask for smaller frames");
  }
  buffers_.resize(granted.count);
  for (std::uint32_t index = 0; index < granted.count; ++index) {
    Request request(device_, index);
    device_.call(VIDIOC_QUERYBUF, &request.buffer, "cannot find a buffer");
    for (std::size_t piece = 0; piece < format_.pieces; ++piece) {
      const v4l2_plane plane = request.plane(piece);
      void* const start = mmap(nullptr, plane.length, PROT_READ | PROT_WRITE, MAP_SHARED,
                               device_.descriptor(), static_cast<off_t>(plane.m.mem_offset));
      if (start == MAP_FAILED) {
        device_.fail_with_errno("cannot map a buffer");
      }
      buffers_[index][piece] = Mapping(static_cast<std::byte*>(start), {plane.length});
    }
  }
}

void V4l2Source::restart() {
  auto type = static_cast<int>(device_.buffer_type());
  device_.call(VIDIOC_STREAMOFF, &type, "cannot stop the stream");
  for (std::uint32_t index = 0; index < buffers_.size(); ++index) {
    enqueue(index);
  }
  device_.call(VIDIOC_STREAMON, &type, "cannot start the stream");
  is_streaming_ = true;
}

void V4l2Source::enqueue(std::uint32_t index) {
  Request request(device_, index);
  device_.call(VIDIOC_QBUF, &request.buffer, "cannot queue a buffer");
}

void V4l2Source::give_back() {
  if (held_) {
    enqueue(*held_);
    held_.reset();
  }
}

ingot::Frame V4l2Source::frame_in(const Request& filled) const {
  ingot::Frame frame{format_.frame, {}};
  for (std::size_t piece = 0; piece < format_.pieces; ++piece) {
    const Mapping& mapping = buffers_[filled.buffer.index][piece];
    const v4l2_plane plane = filled.plane(piece);
    // The bytes used include those before the data.
    const std::size_t end = std::min<std::size_t>(plane.bytesused, mapping.get_deleter().length);
    if (plane.data_offset >= end) {
      return {format_.frame, {}};
    }
    frame.planes[piece] = {{mapping.get() + plane.data_offset, end - plane.data_offset},
                           format_.row_strides[piece]};
  }
  return frame;
}

void V4l2Source::count_failure(const char* cause) {
  ++dropped_;
  if (++failures_in_a_row_ == most_failures_in_a_row) {
    device_.fail(
        fmt::format("{} frames in a row failed, the last because {}", failures_in_a_row_, cause));
  }
}

void V4l2Source::take_newest() {
  for (std::size_t taken = 0; taken < buffers_.size(); ++taken) {
    Request filled(device_);
    if (!device_.try_call(VIDIOC_DQBUF, &filled.buffer)) {
      if (errno == EIO) {
        // It may be a loss of signal. The driver may have kept a buffer, or stopped.
        count_failure("of an input/output error");
        is_streaming_ = false;
      } else if (errno != EAGAIN) {
        device_.fail_with_errno("cannot take a frame");
      }
      return;
    }
    if (filled.buffer.index >= buffers_.size()) {
      device_.fail("its driver gave a buffer that it does not have");
    }
    const ingot::Frame frame = frame_in(filled);
    const ingot::Status whole = ingot::vision::check(frame);
    if ((filled.buffer.flags & V4L2_BUF_FLAG_ERROR) != 0 || !whole) {
      enqueue(filled.buffer.index);
      count_failure(whole ? "the driver marked it as damaged" : whole.error().message());
      continue;
    }
    dropped_ += held_ ? 1 : 0;
    give_back();
    held_ = filled.buffer.index;
    frame_ = frame;
    failures_in_a_row_ = 0;
  }
}

void V4l2Source::wait() {
  pollfd wanted{device_.descriptor(), POLLIN, 0};
  const int ready = poll(&wanted, 1, 1000 * patience_seconds);
  if (ready == 0) {
    device_.fail(fmt::format("no frame came in {} seconds", patience_seconds));
  }
  if (ready < 0 && errno != EINTR) {
    device_.fail_with_errno("cannot wait for a frame");
  }
  if (ready > 0 && (wanted.revents & POLLIN) == 0) {
    count_failure("the stream had stopped");
    is_streaming_ = false;
  }
}

const ingot::Frame* V4l2Source::next(const StopFlag& stop) {
  give_back();
  while (stop == 0) {
    if (!is_streaming_) {
      restart();
    }
    take_newest();
    if (held_) {
      return &frame_;
    }
    if (is_streaming_) {
      wait();
    }
  }
  return nullptr;
}

}  // namespace face_recognise
