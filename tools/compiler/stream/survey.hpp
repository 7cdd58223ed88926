#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "compiler/graph/builder.hpp"
#include "compiler/stream/sliding.hpp"

namespace ingot::compiler::streaming {

/// The window model, set aside while its graph is rebuilt.
struct WindowModel {
  /// Those that depend on an input.
  std::deque<Node> nodes;
  /// For each tensor, itself or the constant that stands for it.
  Values values;
};

/// How time runs through a window model.
struct Survey {
  struct Blame {
    std::size_t node = 0;
    Obstacle obstacle;
  };

  /// `inputs` has the timelines of the inputs that stream.
  Survey(const WindowModel& model, const std::map<TensorId, Timeline>& inputs);

  /// For each tensor. None has a timeline if each run computes it whole.
  std::vector<std::optional<Timeline>> timelines;
  /// For each node.
  std::vector<std::optional<Sliding>> slidings;
  /// The first obstacle on each way through the model.
  std::vector<Blame> blames;
  /// For each tensor of which a run can reuse nothing, the index of the reason in `blames`.
  std::vector<std::optional<std::size_t>> blamed;
};

}  // namespace ingot::compiler::streaming
