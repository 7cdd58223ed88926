#include "compiler/arena/spread.hpp"

#include <algorithm>
#include <string>

#include "compiler/program/regions.hpp"
#include "ingot/detail/format/regions.hpp"

namespace ingot::compiler {

Boundaries::Boundaries(const std::vector<Region>& regions) {
  for (std::size_t index = 1; index < regions.size(); ++index) {
    starts_.push_back(starts_.back() + regions[index - 1].bytes);
  }
}

std::size_t Boundaries::region_at(std::int64_t offset) const {
  return std::upper_bound(starts_.begin(), starts_.end(), offset) - starts_.begin() - 1;
}

std::int64_t Boundaries::fit(std::int64_t offset, std::int64_t bytes) const {
  for (const std::int64_t start : starts_) {
    offset = offset < start && start < offset + bytes ? start : offset;
  }
  return offset;
}

std::vector<double> traffic_of(const Program& program) {
  std::vector<double> traffic(program.buffers.size());
  for (const Step& step : program.steps) {
    for (const auto* accesses : {&step.inputs, &step.outputs}) {
      for (const Access& access : *accesses) {
        traffic[access.buffer] += static_cast<double>(access.bytes());
      }
    }
    // An inner loop loads a factor for every few products: of the first input or its copy in
    // scratch, and of the second.
    constexpr double products_per_load = 4;
    for (std::size_t index = 0; index < std::min<std::size_t>(step.inputs.size(), 2); ++index) {
      const Access& factor = step.inputs[index];
      traffic[index == 0 ? step.scratch.value_or(factor.buffer) : factor.buffer] +=
          static_cast<double>(step.macs * step.inputs[0].element_bytes()) / products_per_load;
    }
  }
  return traffic;
}

void close_up_regions(Program& program, const std::vector<BufferId>& placed) {
  const Boundaries roomy(program.regions);
  for (Region& region : program.regions) {
    region.bytes = detail::region_multiple;
  }
  for (const BufferId id : placed) {
    const Buffer& buffer = program.buffers[id];
    const std::size_t index = roomy.region_at(buffer.offset);
    const std::int64_t end = buffer.offset + buffer.bytes - roomy.start_of(index);
    program.regions[index].bytes =
        std::max(program.regions[index].bytes, round_up(end, detail::region_multiple));
  }
  std::vector<std::int64_t> state_offsets(program.buffers.size());
  if (const std::int64_t bytes = lay_out_state(program, &state_offsets); bytes != 0) {
    program.regions.push_back({std::string(detail::state_region), bytes});
  }
  const Boundaries tight(program.regions);
  const std::int64_t last = tight.start_of(program.regions.size() - 1);
  for (const BufferId id : placed) {
    std::int64_t& offset = program.buffers[id].offset;
    const std::size_t index = roomy.region_at(offset);
    offset += tight.start_of(index) - roomy.start_of(index);
  }
  for (BufferId id = 0; id < state_offsets.size(); ++id) {
    if (state_offsets[id] != 0) {
      program.buffers[id].offset = last + state_offsets[id];
    }
  }
  program.arena_bytes = last + program.regions.back().bytes;
}

}  // namespace ingot::compiler
