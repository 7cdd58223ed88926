// How convolutions, pooling and short-time Fourier transforms slide.

#include <algorithm>

#include "compiler/graph/expressions.hpp"
#include "compiler/stream/sliding.hpp"

namespace ingot::compiler::streaming {
namespace {

/// Null for a primitive without one.
Window* window_in(Op& op) {
  if (auto* conv = std::get_if<op::Conv>(&op)) {
    return &conv->window;
  }
  if (auto* conv = std::get_if<op::Int8Conv>(&op)) {
    return &conv->window;
  }
  if (auto* mean = std::get_if<op::Int8Pool>(&op)) {
    return &mean->pool.window;
  }
  if (auto* sum = std::get_if<op::Int16Pool>(&op)) {
    return &sum->pool.window;
  }
  auto* pool = std::get_if<op::Pool>(&op);
  return pool == nullptr ? nullptr : &pool->window;
}

/// The rows under those of a result. Any outside the image are padding.
Rows rows_under(const WindowAxis& along, Rows rows) {
  return Rows{rows.begin * along.stride, (rows.end - 1) * along.stride + along.extent()}.shifted(
      -along.before);
}

Outcome slide_along(const Layer& layer, int axis, WindowAxis along) {
  const Timeline& time = layer.time();
  if (time.hop % along.stride != 0) {
    return misfit(time.hop, along.stride);
  }
  if (std::max(along.before, along.after) >= along.extent()) {
    return Obstacle{"has more padding than its filter is long"};
  }
  const Rows image{0, layer.input_rows()};
  Sliding sliding = row_by_row(layer, axis);
  sliding.timeline = {axis, time.hop / along.stride,
                      steady_under(time.steady, along.stride, along.extent(), along.before)};
  sliding.readings[0].rows = [=](Rows rows) { return overlap(rows_under(along, rows), image); };
  sliding.compute = [=, node = layer.node](Rows rows, const Values& inputs) {
    Op op = node->op;
    WindowAxis& part = axis == 1 ? window_in(op)->y : window_in(op)->x;
    const Rows under = rows_under(along, rows);
    part.before = std::max<std::int64_t>(-under.begin, 0);
    part.after = std::max<std::int64_t>(under.end - image.end, 0);
    return inputs[0].builder().add(op, inputs);
  };
  return sliding;
}

Outcome slide_transform(const Layer& layer, const op::Fft& transform) {
  const Timeline& time = layer.time();
  const int samples = layer.inputs[0].rank() - 2;
  if (layer.lead != 0 || time.axis > samples || (time.axis == samples && transform.hop == 0)) {
    return reads_whole_window();
  }
  Sliding sliding = row_by_row(layer, time.axis);
  if (time.axis < samples) {
    return sliding;
  }
  if (time.hop % transform.hop != 0) {
    return misfit(time.hop, transform.hop);
  }
  sliding.timeline = {time.axis, time.hop / transform.hop,
                      steady_under(time.steady, transform.hop, transform.size, 0)};
  sliding.readings[0].rows = [frame = WindowAxis{transform.size, transform.hop}](Rows rows) {
    return rows_under(frame, rows);
  };
  return sliding;
}

}  // namespace

std::optional<Outcome> slide_window(const Layer& layer) {
  if (const auto* transform = layer.node->as<op::Fft>()) {
    return slide_transform(layer, *transform);
  }
  Op op = layer.node->op;
  const Window* window = window_in(op);
  if (window == nullptr) {
    return std::nullopt;
  }
  if (layer.lead != 0) {
    return Obstacle{"has an input that does not slide with the window"};
  }
  const auto* conv = layer.node->as<op::Conv>();
  const int axis = conv != nullptr && conv->planar ? inverse({0, 2, 3, 1})[layer.time().axis]
                                                   : layer.time().axis;
  if (axis + 1 == static_cast<int>(layer.shape.size())) {
    return reads_whole_window();
  }
  Outcome outcome = axis == 0 || window->is_pointwise()
                        ? row_by_row(layer, axis)
                        : slide_along(layer, axis, axis == 1 ? window->y : window->x);
  constexpr std::size_t residual = 3;
  if (auto* sliding = std::get_if<Sliding>(&outcome);
      sliding != nullptr && layer.inputs.size() > residual) {
    sliding->readings[residual].axis = axis;
  }
  return outcome;
}

}  // namespace ingot::compiler::streaming
