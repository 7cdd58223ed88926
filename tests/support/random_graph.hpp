#pragma once

#include <cstdint>

#include "compiler/graph/graph.hpp"

namespace ingot::compiler::testing {

/// A small image network with random layers, attributes, layouts and fan-out. Its one input is
/// an image of three channels.
Graph random_graph(std::uint32_t seed);

}  // namespace ingot::compiler::testing
