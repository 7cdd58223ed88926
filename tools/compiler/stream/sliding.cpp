#include "compiler/stream/sliding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "compiler/graph/expressions.hpp"

namespace ingot::compiler::streaming {
namespace {

/// The axis of an input that broadcasts to `axis` of the result, unless it has a single row.
Reading broadcast_reading(const Layer& layer, std::size_t input, int axis) {
  const int own = axis + layer.inputs[input].rank() - static_cast<int>(layer.shape.size());
  return own < 0 || layer.inputs[input].size(own) == 1 ? Reading() : Reading{own};
}

Sliding slide_broadcasting(const Layer& layer) {
  const int axis =
      layer.time().axis + static_cast<int>(layer.shape.size()) - layer.inputs[layer.lead].rank();
  Sliding sliding = row_by_row(layer, axis);
  for (std::size_t input = 0; input < layer.inputs.size(); ++input) {
    sliding.readings[input] = broadcast_reading(layer, input, axis);
  }
  return sliding;
}

Outcome slide_product(const Layer& layer) {
  const int from_end = layer.inputs[layer.lead].rank() - layer.time().axis;
  if (from_end > 2) {
    return slide_broadcasting(layer);
  }
  if (from_end == (layer.lead == 0 ? 1 : 2)) {
    return reads_whole_window();
  }
  return row_by_row(layer, static_cast<int>(layer.shape.size()) - from_end);
}

/// For a node that mixes the elements along axes [first, last).
Outcome slide_across(const Layer& layer, int first, int last) {
  const int axis = layer.time().axis;
  if (layer.lead != 0 || (first <= axis && axis < last)) {
    return reads_whole_window();
  }
  return row_by_row(layer, axis);
}

template <class... Kinds>
bool is_one_of(const Node& node) {
  return (std::holds_alternative<Kinds>(node.op) || ...);
}

Outcome slide_arithmetic(const Layer& layer) {
  const Node& node = *layer.node;
  const int rank = layer.inputs.front().rank();
  if (is_elementwise(node)) {
    return slide_broadcasting(layer);
  }
  if (const auto* reduction = node.as<op::Reduce>()) {
    return slide_across(layer, reduction->first, reduction->last);
  }
  if (const auto* running = node.as<op::Cumulate>()) {
    return slide_across(layer, running->axis, running->axis + 1);
  }
  if (is_one_of<op::Softmax, op::Int8Softmax, op::Int16Softmax, op::Normalise, op::Int16Normalise>(
          node)) {
    return slide_across(layer, rank - 1, rank);
  }
  if (is_one_of<op::MatMul, op::Int16MatMul>(node)) {
    return slide_product(layer);
  }
  if (is_one_of<op::Quantise>(node)) {
    return row_by_row(layer, inverse({0, 2, 3, 1})[layer.time().axis]);  // It reads planes.
  }
  if (is_one_of<op::Recurrent, op::Int16Recurrent>(node)) {
    return Obstacle{"is recurrent, and starts afresh in each window"};
  }
  return reads_whole_window();
}

template <class... Kinds>
std::optional<Outcome> slide_movement(const Layer& layer) {
  std::optional<Outcome> outcome;
  ((outcome = is_one_of<Kinds>(*layer.node) ? slide(layer, *layer.node->as<Kinds>()) : outcome),
   ...);
  return outcome;
}

Outcome slide_by_kind(const Layer& layer) {
  for (const auto rule :
       {slide_movement<op::Reshape, op::Transpose, op::Slice, op::Concat, op::Pad, op::Expand>,
        slide_window, slide_table}) {
    if (std::optional<Outcome> outcome = rule(layer)) {
      return std::move(*outcome);
    }
  }
  return slide_arithmetic(layer);
}

bool is_alike_along(Value constant, int axis) {
  const Bytes& bytes = *constant.stored().tensor().data;
  const auto block =
      static_cast<std::ptrdiff_t>(bytes.size()) / element_count(constant.shape(), 0, axis);
  const std::ptrdiff_t row = block / constant.size(axis);
  for (auto first = bytes.begin(); first != bytes.end(); first += block) {
    if (!std::equal(first + row, first + block, first)) {
      return false;
    }
  }
  return true;
}

/// Each input that is read whole, or row for row, must be constant or keep step with the result.
Outcome with_other_inputs(const Layer& layer, Sliding sliding) {
  for (std::size_t input = 0; input < layer.inputs.size(); ++input) {
    const Reading& reading = sliding.readings[input];
    const std::optional<Timeline>& time = layer.timelines[input];
    if (reading.rows) {
      continue;
    }
    if (layer.inputs[input].is_constant()) {
      if (reading.axis != Reading::everything &&
          !is_alike_along(layer.inputs[input], reading.axis)) {
        return Obstacle{"has a constant that differs along the window"};
      }
    } else if (!time) {
      return Obstacle{"has an input that does not slide with the window"};
    } else if (time->axis != reading.axis) {
      return reads_whole_window();
    } else if (time->hop != sliding.timeline.hop) {
      return Obstacle{fmt::format("joins inputs that advance by {} and by {} rows",
                                  sliding.timeline.hop, time->hop)};
    } else {
      sliding.timeline.steady = overlap(sliding.timeline.steady, time->steady);
    }
  }
  return sliding;
}

}  // namespace

Outcome slide(const Layer& layer) {
  Outcome outcome = slide_by_kind(layer);
  auto* sliding = std::get_if<Sliding>(&outcome);
  if (sliding == nullptr) {
    return outcome;
  }
  Timeline& timeline = sliding->timeline;
  timeline.steady = overlap(timeline.steady, {0, layer.shape[timeline.axis]});
  return with_other_inputs(layer, std::move(*sliding));
}

Sliding row_by_row(const Layer& layer, int axis) {
  Sliding sliding{{axis, layer.time().hop, layer.time().steady},
                  std::vector<Reading>(layer.inputs.size()),
                  [node = layer.node](Rows /*rows*/, const Values& inputs) {
                    return inputs.front().builder().add(node->op, inputs);
                  }};
  sliding.readings[layer.lead].axis = layer.time().axis;
  return sliding;
}

Obstacle reads_whole_window() {
  return {"reads the whole window at once"};
}

Obstacle misfit(std::int64_t hop, std::int64_t stride) {
  return {fmt::format("has a stride of {}, but its input advances by {} a run", stride, hop),
          stride / std::gcd(hop, stride)};
}

Rows steady_under(Rows steady, std::int64_t stride, std::int64_t extent, std::int64_t before) {
  const std::int64_t last_start = steady.end + before - extent;
  if (steady.empty() || last_start < 0) {
    return {};
  }
  return {(std::max<std::int64_t>(steady.begin + before, 0) + stride - 1) / stride,
          last_start / stride + 1};
}

}  // namespace ingot::compiler::streaming
