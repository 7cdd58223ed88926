#pragma once

// A frame that the caller pushes as it arrives. Its bytes are copied to where the step that takes
// them would have had `read_rows` put them, and that step then runs one row at a time.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/format/camera.hpp"
#include "ingot/detail/steps/context.hpp"

namespace ingot::INGOT_DETAIL {

/// The one input that comes in rows, if they are asked for strictly in order; otherwise null.
inline const schema::Port* pushable_input(const schema::Plan& plan) {
  const schema::Port* found = nullptr;
  for (const schema::Port* port : *plan.inputs()) {
    if (port->source() == Source::Rows) {
      if (found != nullptr || pointers_for(camera_of(*port)) != 1) {
        return nullptr;
      }
      found = port;
    }
  }
  return found;
}

inline bool takes_rows(const schema::Step& step) {
  return step.op_type() == schema::Op::ReadRows || step.op_type() == schema::Op::CameraRows;
}

class PushedRows {
 public:
  /// The bytes of the frame that have been copied or dropped.
  std::size_t position() const { return position_; }
  bool has_more() const { return !waiting_.empty(); }
  void push(Span<const std::byte> bytes) { waiting_ = bytes; }

  /// Copies in what that row of the step's output is made from. False if some is still to come.
  bool supply(const StepContext& context, std::uint32_t y) {
    const Image output = context.output();
    if (context.step.op_type() == schema::Op::ReadRows) {
      return copy({y, y + 1}, output.row_stride, output.row<std::byte>(y));
    }
    const schema::Camera& camera = *context.parameters<schema::CameraRows>().camera();
    return y >= entry_count(*camera.rows()) ||
           copy(footprints_of(camera.rows()).under({y, y + 1}),
                port_at(*context.plan.inputs(), camera.input()).row_bytes(),
                context.output(1).base);
  }

  /// Passes over the bytes before that position. False if some are still to come.
  bool drop_until(std::size_t end) {
    take(end);
    return position_ >= end;
  }

 private:
  bool copy(Range rows, std::size_t row_bytes, std::byte* destination) {
    const std::size_t begin = rows.begin * row_bytes;
    if (!drop_until(begin)) {
      return false;
    }
    const std::size_t offset = position_ - begin;
    if (const Span<const std::byte> bytes = take(rows.end * row_bytes); !bytes.empty()) {
      std::memcpy(destination + offset, bytes.data(), bytes.size());
    }
    return position_ >= rows.end * row_bytes;
  }

  Span<const std::byte> take(std::size_t end) {
    const std::size_t count = std::min(waiting_.size(), end - std::min(end, position_));
    const Span<const std::byte> taken{waiting_.data(), count};
    waiting_ = {waiting_.data() + count, waiting_.size() - count};
    position_ += count;
    return taken;
  }

  Span<const std::byte> waiting_;
  std::size_t position_ = 0;
};

}  // namespace ingot::INGOT_DETAIL
