#pragma once

// Greedy non-maximum suppression of one class, with ONNX Runtime's arithmetic and ties.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/elements.hpp"

namespace ingot::INGOT_DETAIL {

class Suppression {
 public:
  /// Floats that lie `stride` bytes apart.
  struct Series {
    const std::byte* first = nullptr;
    std::size_t stride = 0;
  };

  /// A box is two opposite corners, or if `centred`, its centre and its sizes.
  Series boxes;
  bool centred = false;
  Series scores;
  std::uint32_t count = 0;
  float most_overlap = 0;
  /// Null to take every box.
  const std::byte* least_score = nullptr;

  /// Calls `keep(index)` for each box that stays, best first, until that returns false. `work`
  /// holds `count` words: a heap of candidates, and from the far end, the boxes that were kept.
  template <class Keep>
  void run(std::uint32_t* work, Keep keep) const {
    std::uint32_t waiting = 0;
    for (std::uint32_t index = 0; index < count; ++index) {
      if (least_score == nullptr || is_smaller(read_as<float>(least_score), score(index))) {
        work[waiting++] = index;
      }
    }
    const auto is_worse = [this](std::uint32_t a, std::uint32_t b) {
      return ranks_below(score(a), score(b)) || (a > b && !ranks_below(score(b), score(a)));
    };
    std::make_heap(work, work + waiting, is_worse);
    for (std::uint32_t kept = 0; waiting != 0; --waiting) {
      std::pop_heap(work, work + waiting, is_worse);
      const std::uint32_t best = work[waiting - 1];
      const Box box = box_at(best);
      std::uint32_t passed = 0;
      while (passed < kept && !overlap(box, box_at(work[count - 1 - passed]))) {
        ++passed;
      }
      if (passed == kept) {
        work[count - ++kept] = best;
        if (!keep(best)) {
          return;
        }
      }
    }
  }

 private:
  struct Interval {
    float low;
    float high;

    float size() const { return opaque(high - low); }
    Interval within(Interval other) const {
      return {std::max(low, other.low), std::min(high, other.high)};
    }
  };
  struct Box {
    Interval first;
    Interval second;

    float area() const { return opaque(first.size() * second.size()); }
  };

  /// NaN comes last.
  static bool ranks_below(float a, float b) { return !is_nan(b) && !is_at_most(b, a); }

  /// In a damaged plan, an output may have overwritten the index.
  const std::byte* at(Series series, std::uint32_t index) const {
    return series.first + std::min(index, count - 1) * series.stride;
  }
  float score(std::uint32_t index) const { return read_as<float>(at(scores, index)); }

  Box box_at(std::uint32_t index) const {
    const std::byte* const box = at(boxes, index);
    const auto interval = [&](std::size_t axis) {
      const auto a = read_as<float>(box + axis * sizeof(float));
      const auto b = read_as<float>(box + (axis + 2) * sizeof(float));
      return centred ? Interval{opaque(a - b / 2), opaque(a + b / 2)}
                     : Interval{std::min(a, b), std::max(a, b)};
    };
    return {interval(0), interval(1)};
  }

  bool overlap(const Box& a, const Box& b) const {
    const Box shared{a.first.within(b.first), a.second.within(b.second)};
    if (!is_smaller(shared.first.low, shared.first.high) ||
        !is_smaller(shared.second.low, shared.second.high)) {
      return false;
    }
    const float either = opaque(opaque(a.area() + b.area()) - shared.area());
    return is_smaller(0.0F, either) && is_smaller(most_overlap, quotient(shared.area(), either));
  }
};

}  // namespace ingot::INGOT_DETAIL
