#include "compiler/schedule/peak.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "compiler/program/lifetimes.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {
namespace {

std::string describe(const Program& program, BufferId id) {
  for (const auto* ports : {&program.inputs, &program.outputs}) {
    for (const ProgramPort& port : *ports) {
      if (port.access.buffer == id && detail::in_arena(port.source)) {
        return (ports == &program.inputs ? "input " : "output ") + quote(port.name);
      }
    }
  }
  const auto writer =
      std::find_if(program.steps.begin(), program.steps.end(), [&](const Step& step) {
        return step.scratch == id || std::any_of(step.outputs.begin(), step.outputs.end(),
                                                 [&](const Access& to) { return to.buffer == id; });
      });
  const std::int64_t rows = program.buffers[id].ring_rows;
  const std::string part = writer->scratch == id
                               ? "the scratch"
                               : (rows == 0 ? "the result" : fmt::format("{} rows", rows));
  return part + " of " + quote(writer->name);
}

}  // namespace

std::string describe_peak(const Program& program) {
  const std::vector<Lifetime> lifetimes = lifetimes_of(program);
  std::vector<std::int64_t> live(program.steps.size() + 3);
  for (BufferId id = 0; id < lifetimes.size(); ++id) {
    if (!lifetimes[id].is_empty()) {
      live[lifetimes[id].first + 1] += program.buffers[id].bytes;
      live[lifetimes[id].last + 2] -= program.buffers[id].bytes;
    }
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  const std::int64_t peak = std::max_element(live.begin(), live.end()) - live.begin() - 1;

  std::vector<BufferId> held;
  for (BufferId id = 0; id < lifetimes.size(); ++id) {
    if (!lifetimes[id].is_empty() && lifetimes[id].meets({peak, peak})) {
      held.push_back(id);
    }
  }
  std::stable_sort(held.begin(), held.end(), [&](BufferId a, BufferId b) {
    return program.buffers[a].bytes > program.buffers[b].bytes;
  });
  const std::size_t named = std::min<std::size_t>(held.size(), 4);
  std::string text;
  for (std::size_t index = 0; index < named; ++index) {
    text += fmt::format("{}{} ({} bytes)", index == 0 ? "" : ", ", describe(program, held[index]),
                        program.buffers[held[index]].bytes);
  }
  return named == held.size() ? text : fmt::format("{} and {} more", text, held.size() - named);
}

}  // namespace ingot::compiler
