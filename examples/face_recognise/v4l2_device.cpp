#include "v4l2_device.hpp"

#include <sys/ioctl.h>

#include <cerrno>

namespace face_recognise {

V4l2Device::V4l2Device(const std::string& path) : File(path, O_RDWR | O_NONBLOCK) {
  v4l2_capability about{};
  if (!try_call(VIDIOC_QUERYCAP, &about)) {
    fail(errno == ENOTTY ? "it is not a V4L2 device; for a file or a pipe, use --raw"
                         : std::strerror(errno));
  }
  // The first field is for the whole device, which may have several nodes.
  const std::uint32_t can =
      (about.capabilities & V4L2_CAP_DEVICE_CAPS) != 0 ? about.device_caps : about.capabilities;
  if ((can & (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE)) == 0) {
    fail("it does not capture video; `v4l2-ctl --list-devices` shows the camera's other nodes");
  }
  if ((can & V4L2_CAP_STREAMING) == 0) {
    fail("its driver does not stream; if it can be read, use --raw");
  }
  if ((can & V4L2_CAP_VIDEO_CAPTURE) == 0) {
    buffer_type_ = V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
  }
}

bool V4l2Device::try_call(unsigned long request, void* argument) const {
  while (ioctl(descriptor(), request, argument) == -1) {
    if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

void V4l2Device::call(unsigned long request, void* argument, std::string_view complaint) const {
  if (!try_call(request, argument)) {
    fail_with_errno(complaint);
  }
}

}  // namespace face_recognise
