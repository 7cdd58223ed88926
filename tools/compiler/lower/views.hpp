#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/program/program.hpp"

namespace ingot::compiler {

/// Where a tensor's elements are: within those of `owner`, which may be itself.
struct View {
  TensorId owner = 0;
  /// In elements. Pixels run along the last axis.
  std::int64_t origin = 0;
  std::int64_t first_channel = 0;
  /// 0 for a dense tensor.
  std::int64_t pixel_stride = 0;
};

struct Views {
  std::vector<View> of_tensor;
  /// For each node, and each of its inputs: whether a Reshape, Slice or Concat need not move it.
  std::vector<std::vector<bool>> is_in_place;
  /// For each tensor, whether it is the result of a move that is fused into its readers.
  std::vector<bool> is_fused;
};

/// Lets reshapes share their input's elements and, if `aliases_parts`, lets slices be read and
/// concatenations be written where they lie. A state may lie in a window that is joined from it.
Views assign_views(const Graph& graph, bool aliases_parts);

/// The usual way to see a shape: the last axis is channels, and images keep their rows.
Extent natural_extent(const Shape& shape);

/// How to see an input of an elementwise node whose output is seen naturally, if there is a way.
std::optional<Extent> broadcast_extent(const Shape& input, const Shape& output);

/// Whether a Reduce is the mean of an image's pixels.
bool is_global_average(const Graph& graph, const Node& node);

}  // namespace ingot::compiler
