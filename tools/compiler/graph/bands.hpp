#pragma once

#include <cstdint>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

/// The run of a filter's weights outside which all are zero.
struct Band {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// For each filter of a plain product with a constant Float32 matrix, if at least half of the
/// weights lie outside them. Otherwise none.
std::vector<Band> bands_of(const Graph& graph, const Node& node);

}  // namespace ingot::compiler
