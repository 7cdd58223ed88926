#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/reduce.hpp"
#include "ingot/span.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Keeps the best so far as a heap, with the worst of them on top. Ties go to the lower index.
inline void select_best(Line line, std::uint32_t count, Type type, bool largest,
                        Span<std::uint32_t> best) {
  const auto is_better = [&](std::uint32_t a, std::uint32_t b) {
    // In a damaged plan, an output may overlap the scratch.
    const std::byte* low = line[std::min(largest ? b : a, count - 1)];
    const std::byte* high = line[std::min(largest ? a : b, count - 1)];
    return is_below(low, high, type) || (a < b && !is_below(high, low, type));
  };
  for (std::uint32_t index = 0; index < count; ++index) {
    if (index < best.size()) {
      best[index] = index;
      std::push_heap(best.begin(), best.begin() + index + 1, is_better);
    } else if (is_better(index, best[0])) {
      std::pop_heap(best.begin(), best.end(), is_better);
      best[best.size() - 1] = index;
      std::push_heap(best.begin(), best.end(), is_better);
    }
  }
  std::sort_heap(best.begin(), best.end(), is_better);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
