#include "compiler/program/lifetimes.hpp"

#include <algorithm>

namespace ingot::compiler {

void Lifetime::include(std::int64_t step) {
  *this = is_empty() ? Lifetime{step, step} : Lifetime{std::min(first, step), std::max(last, step)};
}

std::vector<Lifetime> lifetimes_of(const Program& program) {
  std::vector<Lifetime> lifetimes(program.buffers.size());
  const auto count = static_cast<std::int64_t>(program.steps.size());
  const auto use = [&](BufferId id, Lifetime when) {
    if (program.buffers[id].space == schema::Space::Arena) {
      lifetimes[id].include(when.first);
      lifetimes[id].include(when.last);
    }
  };
  Lifetime chain;
  for (std::int64_t index = 0; index < count; ++index) {
    const Step& step = program.steps[index];
    const Lifetime now{index, index};
    if (index > chain.last) {
      chain = {index, step.chain ? index + step.chain->steps() - 1 : index};
    }
    for (const auto* accesses : {&step.inputs, &step.outputs}) {
      for (const Access& access : *accesses) {
        use(access.buffer, program.buffers[access.buffer].is_transient ? now : chain);
      }
    }
    if (step.scratch) {
      use(*step.scratch, now);
    }
  }
  for (const ProgramPort& input : program.inputs) {
    if (detail::in_arena(input.source)) {
      const bool lasts = input.is_preserved || input.source == Source::State;
      use(input.access.buffer, {-1, lasts ? count : -1});
    }
  }
  for (const ProgramPort& output : program.outputs) {
    use(output.access.buffer, {count, count});
  }
  return lifetimes;
}

}  // namespace ingot::compiler
