#pragma once

#include <cstdint>
#include <vector>

#include "compiler/graph/array.hpp"
#include "compiler/target.hpp"
#include "ingot/detail/catalogue/family.hpp"

namespace ingot::compiler {

struct Int8Filters {
  /// [filter][y][x][channel].
  Span<const std::int8_t> weights;
  Span<const std::int32_t> bias;
  /// Empty for Int32 sums.
  std::vector<std::int32_t> multipliers;
};

/// The Int32 array of their panels, as plan.fbs describes it.
Bytes packed_filters(const Int8Filters& filters, const catalogue::Layer& layer,
                     const catalogue::Tiling& tiling);

}  // namespace ingot::compiler
