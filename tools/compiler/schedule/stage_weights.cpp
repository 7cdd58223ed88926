#include "compiler/schedule/stage_weights.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

namespace ingot::compiler {
namespace {

using Steps = std::vector<Step>::iterator;

/// How often a step goes through its second input, if that holds its weights; otherwise 0.
std::int64_t passes_over_weights(const Program& program, const Step& step) {
  const bool has_weights = step.macs != 0 && step.inputs.size() > 1 &&
                           program.buffers[step.inputs[1].buffer].space == schema::Space::Constants;
  return has_weights ? step.outputs[0].height * step.outputs[0].width : 0;
}

Step copy_of_buffer(const Step& reader, BufferId from, BufferId to, std::int64_t bytes) {
  Step step;
  step.name = reader.name;
  step.inputs = {{{1, 1, bytes}, from, Type::Int8, 0, 0, bytes}};
  step.outputs = {{{1, 1, bytes}, to, Type::Int8, 0, 0, bytes}};
  step.parameters = [bytes](Writer& writer) {
    const std::vector loops{schema::Loop(static_cast<std::uint32_t>(bytes), 1, 1)};
    return schema::CreateCopyDirect(writer, &loops);
  };
  return step;
}

/// Points the steps at copies of their weights, and appends the steps that make those.
void stage(Program& program, Steps first, Steps end, std::vector<Step>& copies) {
  std::vector<Step*> readers;
  for (auto step = first; step != end; ++step) {
    if (passes_over_weights(program, *step) > 1) {
      readers.push_back(&*step);
    }
  }
  std::stable_sort(readers.begin(), readers.end(), [&](const Step* a, const Step* b) {
    return passes_over_weights(program, *a) > passes_over_weights(program, *b);
  });
  std::int64_t room = program.staging_bytes;
  std::map<BufferId, BufferId> staged;
  for (Step* reader : readers) {
    BufferId& weights = reader->inputs[1].buffer;
    const std::int64_t bytes = program.buffers[weights].bytes;
    if (staged.count(weights) == 0 && bytes <= room) {
      room -= bytes;
      staged[weights] = program.add({schema::Space::Arena, bytes});
      copies.push_back(copy_of_buffer(*reader, weights, staged[weights], bytes));
    }
    weights = staged.count(weights) != 0 ? staged[weights] : weights;
  }
}

}  // namespace

void stage_weights(Program& program) {
  if (program.staging_bytes == 0) {
    return;
  }
  std::vector<Step> steps = std::exchange(program.steps, {});
  for (auto first = steps.begin(); first != steps.end();) {
    const auto end = first + (first->chain ? first->chain->steps() : 1);
    stage(program, first, end, program.steps);
    std::move(first, end, std::back_inserter(program.steps));
    first = end;
  }
}

}  // namespace ingot::compiler
