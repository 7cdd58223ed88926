#pragma once

#include <algorithm>
#include <cstdint>

namespace ingot::compiler::streaming {

/// Positions [begin, end) along a tensor's axis of time.
struct Rows {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return std::max<std::int64_t>(end - begin, 0); }
  bool empty() const { return end <= begin; }
  Rows shifted(std::int64_t by) const { return {begin + by, end + by}; }
  bool holds(std::int64_t row) const { return begin <= row && row < end; }
};

inline Rows overlap(Rows a, Rows b) {
  const Rows common{std::max(a.begin, b.begin), std::min(a.end, b.end)};
  return common.empty() ? Rows() : common;
}

/// The least range that holds both.
inline Rows hull(Rows a, Rows b) {
  if (a.empty() || b.empty()) {
    return a.empty() ? b : a;
  }
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

/// How a tensor of the window model moves from one window to the next.
struct Timeline {
  int axis = 0;
  std::int64_t hop = 1;
  /// Where both lie in this range, row i holds what row i + hop held a run ago. The rows on either
  /// side are *edges*: they depend on where the window starts or ends, as through padding.
  Rows steady;

  bool repeats() const { return steady.size() > hop; }
};

}  // namespace ingot::compiler::streaming
