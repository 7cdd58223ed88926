#include "mock_camera.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <utility>

namespace face_recognise {
namespace {

MockCamera* the_camera = nullptr;

constexpr std::uint32_t round_up(std::uint32_t value, std::uint32_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

void insist(bool holds) {
  if (!holds) {
    std::abort();
  }
}

}  // namespace

MockCamera::MockCamera(std::string node)
    : path(std::move(node)), memory_(open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC, 0600)) {
  insist(memory_ >= 0 && the_camera == nullptr);
  the_camera = this;
}

MockCamera::~MockCamera() {
  the_camera = nullptr;
  close(memory_);
  unlink(path.c_str());
}

bool MockCamera::is_multi_planar() const {
  return (capabilities & V4L2_CAP_VIDEO_CAPTURE_MPLANE) != 0;
}

std::uint32_t MockCamera::buffer_type() const {
  return is_multi_planar() ? V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE : V4L2_BUF_TYPE_VIDEO_CAPTURE;
}

void MockCamera::lay_out() {
  const std::uint32_t stride = round_up(width + 1, 32);
  const std::uint32_t half = height / 2;
  planes_ = {{0, height, width, stride}};
  switch (code_) {
    case V4L2_PIX_FMT_NV12:
      planes_.push_back({0, half, width, stride});
      break;
    case V4L2_PIX_FMT_NV12M:
      planes_.push_back({1, half, width, stride + 64});
      break;
    case V4L2_PIX_FMT_YUV420:
      planes_.insert(planes_.end(), 2, {0, half, width / 2, stride / 2});
      break;
    case V4L2_PIX_FMT_YUV420M:
      planes_.push_back({1, half, width / 2, stride});
      planes_.push_back({2, half, width / 2, stride + 32});
      break;
    default:
      planes_ = {{0, height, 2 * width, 2 * stride}};
  }
  piece_bytes_.assign(planes_.back().piece + 1, data_offset());
  for (const Rows& rows : planes_) {
    piece_bytes_[rows.piece] += rows.count * rows.stride;
  }
  row_.resize(2 * width);
}

std::uint32_t MockCamera::offset_of(std::uint32_t index, std::uint32_t piece) const {
  const auto page = static_cast<std::uint32_t>(sysconf(_SC_PAGESIZE));
  return (3 * index + piece) * round_up(piece_bytes_[0] + 64 * height, page);
}

int MockCamera::exchange_format(v4l2_format& format, bool sets) {
  if (format.type != buffer_type()) {
    return EINVAL;
  }
  if (sets && (is_busy || buffer_count_ != 0)) {
    return EBUSY;
  }
  const auto fill = [&](auto& fields) {
    const bool is_offered = std::count(formats.begin(), formats.end(), fields.pixelformat) != 0;
    if (sets) {
      // A driver changes what it cannot do, and does not fail.
      width = std::clamp(round_up(fields.width, 8), 16U, 1920U);
      height = std::clamp(round_up(fields.height, 2), 16U, 1080U);
    }
    code_ = sets && is_offered ? fields.pixelformat : formats[0];
    lay_out();
    fields.width = width;
    fields.height = height;
    fields.pixelformat = code_;
    fields.field = V4L2_FIELD_NONE;
    fields.colorspace = colorspace;
    fields.ycbcr_enc = encoding;
    fields.quantization = range;
  };
  if (!is_multi_planar()) {
    fill(format.fmt.pix);
    format.fmt.pix.bytesperline = planes_[0].stride;
    format.fmt.pix.sizeimage = piece_bytes_[0];
    format.fmt.pix.priv = V4L2_PIX_FMT_PRIV_MAGIC;
    return 0;
  }
  fill(format.fmt.pix_mp);
  format.fmt.pix_mp.num_planes = static_cast<std::uint8_t>(piece_bytes_.size());
  for (std::size_t piece = 0; piece < piece_bytes_.size(); ++piece) {
    format.fmt.pix_mp.plane_fmt[piece] = {piece_bytes_[piece], planes_[piece].stride, {}};
  }
  return 0;
}

int MockCamera::request_buffers(v4l2_requestbuffers& request) {
  if (request.type != buffer_type() || request.memory != V4L2_MEMORY_MMAP) {
    return EINVAL;
  }
  if (is_streaming_) {
    return EBUSY;
  }
  request.count = buffer_count_ = std::min(request.count, most_buffers);
  incoming_.reserve(buffer_count_);
  outgoing_.reserve(buffer_count_);
  return ftruncate(memory_, offset_of(buffer_count_, 0)) == 0 ? 0 : ENOMEM;
}

bool MockCamera::accepts(const v4l2_buffer& buffer) const {
  return buffer.type == buffer_type() && buffer.memory == V4L2_MEMORY_MMAP &&
         buffer.index < buffer_count_ && buffer.reserved == 0 && buffer.reserved2 == 0 &&
         (!is_multi_planar() ||
          (buffer.m.planes != nullptr && buffer.length >= piece_bytes_.size()));
}

void MockCamera::describe(v4l2_buffer& buffer, std::uint32_t missing_bytes) const {
  if (!is_multi_planar()) {
    buffer.m.offset = offset_of(buffer.index, 0);
    buffer.length = piece_bytes_[0];
    buffer.bytesused = piece_bytes_[0] - missing_bytes;
    return;
  }
  buffer.length = static_cast<std::uint32_t>(piece_bytes_.size());
  for (std::uint32_t piece = 0; piece < buffer.length; ++piece) {
    v4l2_plane& plane = buffer.m.planes[piece];
    plane.m.mem_offset = offset_of(buffer.index, piece);
    plane.length = piece_bytes_[piece];
    plane.bytesused = plane.length - (piece + 1 == buffer.length ? missing_bytes : 0);
    plane.data_offset = data_offset();
  }
}

int MockCamera::enqueue(const v4l2_buffer& buffer) {
  const auto is_it = [&](const Filled& filled) { return filled.index == buffer.index; };
  if (!accepts(buffer) || buffer.flags != 0 ||
      std::count(incoming_.begin(), incoming_.end(), buffer.index) != 0 ||
      std::any_of(outgoing_.begin(), outgoing_.end(), is_it)) {
    return EINVAL;
  }
  incoming_.push_back(buffer.index);
  return 0;
}

int MockCamera::dequeue(v4l2_buffer& buffer) {
  if (!accepts(buffer) || !is_streaming_) {
    return EINVAL;
  }
  if (outgoing_.empty()) {
    return EAGAIN;
  }
  const Filled filled = outgoing_.front();
  outgoing_.erase(outgoing_.begin());
  if (filled.event == Event::input_error) {
    return EIO;  // The buffer is in neither queue, and the application is not told which it was.
  }
  buffer.index = filled.index;
  buffer.flags = V4L2_BUF_FLAG_MAPPED | (filled.event == Event::flagged ? V4L2_BUF_FLAG_ERROR : 0);
  describe(buffer, filled.event == Event::cut_short ? planes_.back().stride : 0);
  return 0;
}

void MockCamera::capture(Event event) {
  const std::uint32_t number = sequence_++;
  if (incoming_.empty() || !is_streaming_) {
    return;
  }
  const std::uint32_t index = incoming_.front();
  incoming_.erase(incoming_.begin());
  outgoing_.push_back({index, event});
  std::uint32_t used[3] = {data_offset(), data_offset(), data_offset()};
  std::size_t place = 0;
  for (const Rows& rows : planes_) {
    for (std::uint32_t row = 0; picture && row < rows.count; ++row) {
      std::generate_n(row_.begin(), rows.bytes, [&] { return picture(number, place++); });
      const off_t offset = offset_of(index, rows.piece) + used[rows.piece];
      insist(pwrite(memory_, row_.data(), rows.bytes, offset) > 0);
      used[rows.piece] += rows.stride;
    }
  }
}

int MockCamera::control(std::uint32_t request, void* argument) {
  if (is_unplugged_) {
    return ENODEV;
  }
  was_interrupted_ = interrupts && !was_interrupted_;
  if (was_interrupted_) {
    return EINTR;
  }
  switch (request) {
    case VIDIOC_QUERYCAP: {
      auto& about = *static_cast<v4l2_capability*>(argument);
      about.device_caps = capabilities | V4L2_CAP_EXT_PIX_FORMAT;
      // The device has other nodes.
      about.capabilities =
          about.device_caps | V4L2_CAP_DEVICE_CAPS | V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
      return 0;
    }
    case VIDIOC_ENUM_FMT: {
      auto& entry = *static_cast<v4l2_fmtdesc*>(argument);
      if (entry.type != buffer_type() || entry.index >= formats.size()) {
        return EINVAL;
      }
      entry.pixelformat = formats[entry.index];
      return 0;
    }
    case VIDIOC_G_FMT:
    case VIDIOC_S_FMT:
      return exchange_format(*static_cast<v4l2_format*>(argument), request == VIDIOC_S_FMT);
    case VIDIOC_REQBUFS:
      return request_buffers(*static_cast<v4l2_requestbuffers*>(argument));
    case VIDIOC_QUERYBUF: {
      auto& buffer = *static_cast<v4l2_buffer*>(argument);
      if (!accepts(buffer)) {
        return EINVAL;
      }
      describe(buffer, 0);
      return 0;
    }
    case VIDIOC_QBUF:
      return enqueue(*static_cast<v4l2_buffer*>(argument));
    case VIDIOC_DQBUF:
      return dequeue(*static_cast<v4l2_buffer*>(argument));
    case VIDIOC_STREAMON:
    case VIDIOC_STREAMOFF:
      if (*static_cast<std::uint32_t*>(argument) != buffer_type() || buffer_count_ == 0) {
        return EINVAL;
      }
      is_streaming_ = request == VIDIOC_STREAMON;
      if (!is_streaming_) {
        incoming_.clear();
        outgoing_.clear();
      }
      return 0;
    default:
      return ENOTTY;
  }
}

int MockCamera::wait(pollfd& wanted) {
  const Event event = waits_ < script.size() ? script[waits_++] : afterwards;
  wanted.revents = 0;
  if (event == Event::signal) {
    return EINTR;
  }
  is_unplugged_ = is_unplugged_ || event == Event::unplugged;
  is_streaming_ = is_streaming_ && !is_unplugged_ && event != Event::halt;
  if (event != Event::silence) {
    capture(event);
  }
  if (!is_streaming_) {
    wanted.revents = POLLERR;
  } else if (!outgoing_.empty()) {
    wanted.revents = static_cast<short>(wanted.events & (POLLIN | POLLRDNORM));
  }
  return 0;
}

}  // namespace face_recognise

extern "C" int ioctl(int /*descriptor*/, unsigned long request, ...) noexcept {
  std::va_list arguments;
  va_start(arguments, request);
  void* const argument = va_arg(arguments, void*);
  va_end(arguments);
  face_recognise::MockCamera* const camera = face_recognise::the_camera;
  errno =
      camera != nullptr ? camera->control(static_cast<std::uint32_t>(request), argument) : ENOTTY;
  return errno == 0 ? 0 : -1;
}

extern "C" int poll(pollfd* fds, nfds_t nfds, int /*timeout*/) {
  face_recognise::insist(nfds == 1 && face_recognise::the_camera != nullptr);
  errno = face_recognise::the_camera->wait(*fds);
  return errno != 0 ? -1 : fds->revents != 0 ? 1 : 0;
}
