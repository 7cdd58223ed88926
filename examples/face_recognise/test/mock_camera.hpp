#pragma once

// A V4L2 capture device, after the kernel's "Video for Linux API": its chapters on streaming by
// memory mapping, on the format structures, and on each ioctl.
//
// The device's node is an ordinary file, which serves as its memory, so open, mmap and close are
// the system's. Linking this replaces `ioctl` and `poll`, which ask the one camera that exists.
// Whatever the documentation forbids an application fails with EINVAL.

#include <linux/videodev2.h>
#include <poll.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace face_recognise {

class MockCamera {
 public:
  /// What becomes of the driver's next buffer.
  enum class Event { sound, flagged, cut_short, input_error, halt, signal, silence, unplugged };

  /// Makes the node at that path, and removes it in the end.
  explicit MockCamera(std::string node);
  MockCamera(const MockCamera&) = delete;
  MockCamera& operator=(const MockCamera&) = delete;
  ~MockCamera();

  const std::string path;
  std::uint32_t capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
  /// The first is the present one. NV12, NV12M, YUV420, YUV420M and YUYV have their true layouts.
  std::vector<std::uint32_t> formats{V4L2_PIX_FMT_NV12};
  std::uint32_t width = 64;
  std::uint32_t height = 48;
  std::uint32_t colorspace = V4L2_COLORSPACE_SRGB;
  std::uint8_t encoding = V4L2_YCBCR_ENC_DEFAULT;
  std::uint8_t range = V4L2_QUANTIZATION_DEFAULT;
  std::uint32_t most_buffers = 3;
  bool is_busy = false;
  /// Whether a signal interrupts each ioctl once.
  bool interrupts = false;
  /// One for each wait, and then `afterwards` for ever.
  std::vector<Event> script;
  Event afterwards = Event::sound;
  /// Gives a byte of a frame, by the frame's number and the byte's place if nothing were padded.
  std::function<std::uint8_t(std::uint32_t, std::size_t)> picture;

  /// Fills the oldest queued buffer, as the hardware would at any time.
  void capture(Event event = Event::sound);
  [[nodiscard]] std::size_t queued() const { return incoming_.size(); }

  /// These return an `errno`, or 0.
  int control(std::uint32_t request, void* argument);
  int wait(pollfd& wanted);

 private:
  struct Rows {
    std::uint32_t piece;
    std::uint32_t count;
    std::uint32_t bytes;
    std::uint32_t stride;
  };
  struct Filled {
    std::uint32_t index;
    Event event;
  };

  [[nodiscard]] bool is_multi_planar() const;
  [[nodiscard]] std::uint32_t buffer_type() const;
  [[nodiscard]] std::uint32_t data_offset() const { return is_multi_planar() ? 32 : 0; }
  [[nodiscard]] std::uint32_t offset_of(std::uint32_t index, std::uint32_t piece) const;
  [[nodiscard]] bool accepts(const v4l2_buffer& buffer) const;
  void lay_out();
  int exchange_format(v4l2_format& format, bool sets);
  int request_buffers(v4l2_requestbuffers& request);
  void describe(v4l2_buffer& buffer, std::uint32_t missing_bytes) const;
  int enqueue(const v4l2_buffer& buffer);
  int dequeue(v4l2_buffer& buffer);

  int memory_ = -1;
  std::uint32_t code_ = 0;
  std::vector<Rows> planes_;
  std::vector<std::uint32_t> piece_bytes_;
  std::vector<std::uint8_t> row_;
  std::uint32_t buffer_count_ = 0;
  std::vector<std::uint32_t> incoming_;
  std::vector<Filled> outgoing_;
  std::uint32_t sequence_ = 0;
  std::size_t waits_ = 0;
  bool is_streaming_ = false;
  bool is_unplugged_ = false;
  bool was_interrupted_ = false;
};

}  // namespace face_recognise
