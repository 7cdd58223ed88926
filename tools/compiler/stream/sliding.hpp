#pragma once

// For each primitive: whether it slides along with its inputs, and how to compute some of its rows.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/graph/builder.hpp"
#include "compiler/stream/timeline.hpp"

namespace ingot::compiler::streaming {

/// A node of the window model, of which some input has a timeline.
struct Layer {
  const Node* node = nullptr;
  /// Only for their shapes, unless they are constant.
  Values inputs;
  std::vector<std::optional<Timeline>> timelines;
  Shape shape;
  /// The first input that has a timeline.
  std::size_t lead = 0;

  const Timeline& time() const { return *timelines[lead]; }
  std::int64_t input_rows() const { return inputs[lead].size(time().axis); }
};

/// What some rows of a result read of one input.
struct Reading {
  static constexpr int everything = -1;

  int axis = everything;
  /// The same rows, if unset.
  std::function<Rows(Rows)> rows;

  Rows of(Rows result) const { return rows ? rows(result) : result; }
};

struct Sliding {
  Timeline timeline;
  /// One for each input.
  std::vector<Reading> readings;
  /// Adds the nodes for those rows of the result, given what they read.
  std::function<Value(Rows, const Values&)> compute;
};

/// Why each run computes a node for the whole window.
struct Obstacle {
  /// Follows the layer's name.
  std::string cause;
  /// A hop of this many times the size would pass it.
  std::int64_t hop_factor = 1;
};

using Outcome = std::variant<Sliding, Obstacle>;

Outcome slide(const Layer& layer);

// What the rules are made of.

/// Row i of the result, along `axis`, is the node's own operator on row i of the leading input.
/// Other inputs are read whole.
Sliding row_by_row(const Layer& layer, int axis);
Obstacle reads_whole_window();
/// For a layer that takes `stride` rows at a time from an input that advances by `hop`.
Obstacle misfit(std::int64_t hop, std::int64_t stride);
/// The rows of a result that read only `steady` ones, if row i reads `extent` rows from
/// i x stride - before on.
Rows steady_under(Rows steady, std::int64_t stride, std::int64_t extent, std::int64_t before);

// In movement.cpp.
Outcome slide(const Layer& layer, const op::Reshape& reshape);
Outcome slide(const Layer& layer, const op::Transpose& transpose);
Outcome slide(const Layer& layer, const op::Slice& slice);
Outcome slide(const Layer& layer, const op::Concat& concat);
Outcome slide(const Layer& layer, const op::Pad& pad);
Outcome slide(const Layer& layer, const op::Expand& expand);

// In windows.cpp and tables.cpp. Nothing, for a node of another kind.
std::optional<Outcome> slide_window(const Layer& layer);
std::optional<Outcome> slide_table(const Layer& layer);

}  // namespace ingot::compiler::streaming
