#pragma once

#include <csignal>
#include <cstddef>
#include <ingot/frame.hpp>

namespace face_recognise {

/// A signal's handler sets it, to end a wait for a frame.
using StopFlag = volatile std::sig_atomic_t;

/// Where frames come from.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  [[nodiscard]] virtual const ingot::FrameFormat& format() const = 0;

  /// Waits for a frame, which lasts until the next call. It is null at the end, or once `stop` is
  /// set. Throws if the source fails, and otherwise allocates nothing.
  virtual const ingot::Frame* next(const StopFlag& stop) = 0;

  /// How many frames were passed over so far, as stale or damaged.
  [[nodiscard]] virtual std::size_t dropped() const { return 0; }
};

}  // namespace face_recognise
