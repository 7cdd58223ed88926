#include "compiler/schedule/order.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

#include "compiler/program/lifetimes.hpp"

namespace ingot::compiler {
namespace {

using Indices = std::vector<std::size_t>;

/// For each step, earlier ones that must stay before it: the last to write each of its buffers, and
/// those that have since read a buffer that it writes.
std::vector<Indices> prerequisites_of(const Program& program) {
  std::vector<Indices> prerequisites(program.steps.size());
  std::vector<std::optional<std::size_t>> writers(program.buffers.size());
  std::vector<Indices> readers(program.buffers.size());
  for (std::size_t index = 0; index < program.steps.size(); ++index) {
    const Step& step = program.steps[index];
    Indices& earlier = prerequisites[index];
    for (const auto* accesses : {&step.inputs, &step.outputs}) {
      for (const Access& access : *accesses) {
        if (const std::optional<std::size_t> writer = writers[access.buffer]) {
          earlier.push_back(*writer);
        }
      }
    }
    for (const Access& output : step.outputs) {
      earlier.insert(earlier.end(), readers[output.buffer].begin(), readers[output.buffer].end());
      readers[output.buffer].clear();
      writers[output.buffer] = index;
    }
    for (const Access& input : step.inputs) {
      readers[input.buffer].push_back(index);
    }
  }
  return prerequisites;
}

/// Whether the buffers that the step creates are at least as large as those that would have to last
/// longer, were it to wait for step `until`.
bool can_wait(const Program& program, const std::vector<Lifetime>& lifetimes, std::size_t index,
              std::size_t until) {
  const Step& step = program.steps[index];
  std::set<BufferId> counted;
  std::int64_t gain = 0;
  for (const Access& output : step.outputs) {
    if (lifetimes[output.buffer].first == static_cast<std::int64_t>(index) &&
        counted.insert(output.buffer).second) {
      gain += program.buffers[output.buffer].bytes;
    }
  }
  for (const Access& input : step.inputs) {
    const Lifetime& lifetime = lifetimes[input.buffer];
    if (!lifetime.is_empty() && lifetime.last < static_cast<std::int64_t>(until) &&
        counted.insert(input.buffer).second) {
      gain -= program.buffers[input.buffer].bytes;
    }
  }
  return gain >= 0;
}

/// The first step that changes state, or the number of steps.
std::size_t first_state_update(const Program& program) {
  const auto update = std::find_if(program.steps.begin(), program.steps.end(),
                                   [](const Step& step) { return step.changes_state; });
  return static_cast<std::size_t>(update - program.steps.begin());
}

Indices postponed_order(const Program& program) {
  const std::vector<Indices> prerequisites = prerequisites_of(program);
  const std::vector<Lifetime> lifetimes = lifetimes_of(program);
  const std::size_t update = first_state_update(program);
  // A step that can wait shares the place of the earliest that needs it.
  Indices places(program.steps.size());
  std::iota(places.begin(), places.end(), 0);
  Indices latest(program.steps.size(), program.steps.size());
  for (std::size_t index = program.steps.size(); index-- > 0;) {
    if (program.steps[index].may_fail) {
      latest[index] = std::min(latest[index], update);
    }
    // Cuts look for a camera's rows at the start of a chain.
    if (!program.steps[index].takes_frame() && can_wait(program, lifetimes, index, latest[index])) {
      places[index] = latest[index];
    }
    for (const std::size_t earlier : prerequisites[index]) {
      latest[earlier] = std::min(latest[earlier], places[index]);
    }
  }
  Indices order(places.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return places[a] < places[b]; });
  return order;
}

}  // namespace

std::optional<Program> with_steps_postponed(const Program& program) {
  const Indices order = postponed_order(program);
  if (std::is_sorted(order.begin(), order.end())) {
    return std::nullopt;
  }
  Program postponed = program;
  for (std::size_t index = 0; index < order.size(); ++index) {
    postponed.steps[index] = program.steps[order[index]];
  }
  return postponed;
}

}  // namespace ingot::compiler
