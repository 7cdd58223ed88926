#pragma once

#include <map>

#include "compiler/stream/survey.hpp"

namespace ingot::compiler::streaming {

/// Refuses a streaming graph that an obstacle leaves with nearly all of the window model's work,
/// and notes an obstacle that causes most of what is left.
void judge_saving(Graph& graph, const WindowModel& model, const Survey& survey,
                  const std::map<TensorId, Timeline>& inputs);

}  // namespace ingot::compiler::streaming
