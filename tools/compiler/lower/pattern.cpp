#include "compiler/lower/pattern.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace ingot::compiler {

Pattern::Pattern(const Shape& shape, const Walk& walk) {
  set(shape, walk);
}

Pattern::Pattern(const Step& step, std::size_t input) {
  const Access& access = step.inputs[input];
  Walk walk{access.buffer, access.type, access.origin / access.element_bytes()};
  Shape shape;
  if (step.kind() == schema::Op::Copy) {
    const auto& table = step.parameters.as<schema::Copy>();
    walk.first += table.from();
    for (const schema::Loop* loop : *table.loops()) {
      shape.push_back(loop->count());
      walk.strides.push_back(loop->from_stride());
    }
  } else {
    walk.first += access.first_channel;
    shape = {access.height * access.width, access.channels};
    walk.strides = {access.pixel_stride, 1};
  }
  set(shape, walk);
}

void Pattern::set(const Shape& shape, const Walk& walk) {
  const auto element = static_cast<std::int64_t>(size_of(walk.type));
  first_ = walk.first * element;
  run_ = element;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t stride = walk.strides[axis] * element;
    if (shape[axis] > 1 && stride != 0) {
      first_ += std::min<std::int64_t>(stride, 0) * (shape[axis] - 1);
      axes_.push_back({shape[axis], std::abs(stride)});
    }
  }
  std::stable_sort(axes_.begin(), axes_.end(), [](Axis a, Axis b) { return a.stride < b.stride; });
  while (!axes_.empty() && axes_.front().stride == run_) {
    run_ *= axes_.front().count;
    axes_.erase(axes_.begin());
  }
}

std::int64_t Pattern::reach(std::int64_t period) const {
  std::int64_t bytes = run_;
  for (const Axis& axis : axes_) {
    bytes += axis.stride % period == 0 ? 0 : axis.stride * (axis.count - 1);
  }
  return bytes;
}

bool Pattern::may_meet(const Pattern& other) const {
  // Folded by some period, each pattern is an arc of a circle.
  const auto are_apart = [&](std::int64_t period) {
    const std::int64_t ahead = ((other.first_ - first_) % period + period) % period;
    return ahead >= reach(period) && period - ahead >= other.reach(period);
  };
  const auto parts_them = [&](Axis axis) { return are_apart(axis.stride); };
  constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max() / 4;
  return !are_apart(endless) && std::none_of(axes_.begin(), axes_.end(), parts_them) &&
         std::none_of(other.axes_.begin(), other.axes_.end(), parts_them);
}

bool Pattern::has_room_for(std::int64_t distance) const {
  std::int64_t bytes = run_ + std::abs(distance);
  for (const Axis& axis : axes_) {
    if (bytes > axis.stride) {
      return false;
    }
    bytes += axis.stride * (axis.count - 1);
  }
  return true;
}

bool are_parallel(const Shape& shape, const Walk& a, const Walk& b) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1 && a.strides[axis] != b.strides[axis]) {
      return false;
    }
  }
  return true;
}

}  // namespace ingot::compiler
