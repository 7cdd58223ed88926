#include "compiler/evaluate.hpp"

#include <algorithm>
#include <stdexcept>

#include "compiler/arena/place.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/refusal.hpp"
#include "compiler/write/write_plan.hpp"
#include "ingot/ingot.hpp"
#include "ingot/vision/resample.hpp"

namespace ingot::compiler {

Evaluator::Evaluator(const Graph& graph) {
  Options as_it_stands;
  as_it_stands.optimise = false;
  Program program = lower(graph, find_target("portable"), as_it_stands).preferred;
  place(program);
  plan_ = write_plan(std::move(program));
}

std::vector<Array> Evaluator::run(const std::vector<Array>& inputs) const {
  const Result<Plan> plan = Plan::open(plan_, Checksum::skip);
  AlignedBytes arena(plan ? plan->arena_bytes() : 0);
  auto net = plan ? Interpreter<>::open(*plan, arena) : plan.error();
  if (!net) {
    refuse("cannot evaluate a constant: {}", net.error().message());
  }
  for (std::size_t index = 0; index < plan->input_count(); ++index) {
    const Span<std::byte> destination = net->input_bytes(index);
    if (inputs.at(index).bytes.size() != destination.size()) {
      throw std::logic_error("an input to evaluate has the wrong size");
    }
    std::copy(inputs[index].bytes.begin(), inputs[index].bytes.end(), destination.begin());
  }
  if (const Status status = net->run(); !status) {
    refuse("{}", status.error().code() == ErrorCode::bad_length ? status.error().message()
                                                                : "an index is out of range");
  }
  std::vector<Array> outputs;
  for (std::size_t index = 0; index < plan->output_count(); ++index) {
    const TensorInfo info = plan->output(index);
    const Span<const std::byte> bytes = net->output_bytes(index);
    outputs.push_back(
        {info.type, {info.shape.begin(), info.shape.end()}, {bytes.begin(), bytes.end()}});
    outputs.back().bytes.resize(info.bytes);  // Zeros follow a length that the data decides.
  }
  return outputs;
}

Array fit_frame(const Camera& camera, const Bytes& frame, const Shape& shape) {
  Array image{Type::UInt8, shape, Bytes(element_count(shape))};
  const vision::InputFormat format{camera.input,
                                   shape[3] == 1 ? vision::Colours::grey : vision::Colours::rgb};
  if (const Status status =
          vision::resample(ingot::Frame{camera.format, {{frame}}}, camera.placement, format,
                           reinterpret_cast<std::uint8_t*>(image.bytes.data()));
      !status) {
    refuse("{}", status.error().message());
  }
  return image;
}

}  // namespace ingot::compiler
