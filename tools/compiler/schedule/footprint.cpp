#include "compiler/schedule/footprint.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace ingot::compiler {
namespace {

constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max() / 2;

/// For each band of a member, the lowest byte of an input that it or a later band reads.
std::vector<std::int64_t> lowest_needed(const Chain::Member& reader, std::size_t input) {
  const Access& access = reader.step->inputs[input];
  std::vector<std::int64_t> lowest(reader.bands() + 1, never);
  for (std::int64_t band = reader.bands(); band-- > 0;) {
    const Range rows = reader.step->reads(input, reader.rows_of(band));
    lowest[band] = std::min(lowest[band + 1],
                            rows.empty() ? never : access.origin + rows.begin * access.row_bytes());
  }
  return lowest;
}

/// How far below the reader's input the writer's output must start, never to reach a needed row.
std::int64_t gap_between(const Chain::Member& writer, const Access& output,
                         const Chain::Member& reader, const std::vector<std::int64_t>& lowest) {
  std::int64_t gap = 0;
  for (std::int64_t band = 0; band < writer.bands(); ++band) {
    const std::int64_t turns = writer.turn_of(band) + (reader.step < writer.step ? 1 : 0);
    const std::int64_t done = reader.rows_done(turns);
    const std::int64_t next_band = done == reader.step->rows()
                                       ? reader.bands()
                                       : (done + reader.schedule.lag()) / reader.schedule.rows();
    const std::int64_t rows =
        writer.step->sweep() == Sweep::input_rows ? output.height : writer.rows_of(band).end;
    gap = std::max(gap, output.origin + rows * output.row_bytes() - lowest[next_band]);
  }
  return gap;
}

std::int64_t sliding_gap(const Chain& chain, BufferId lower, BufferId upper) {
  std::int64_t gap = 0;
  for (const Chain::Member& reader : chain.members()) {
    for (std::size_t input = 0; input < reader.step->inputs.size(); ++input) {
      if (reader.step->inputs[input].buffer != upper) {
        continue;
      }
      const std::vector<std::int64_t> lowest = lowest_needed(reader, input);
      for (const Chain::Member& writer : chain.members()) {
        for (const Access& output : writer.step->outputs) {
          gap = std::max(gap,
                         output.buffer == lower ? gap_between(writer, output, reader, lowest) : 0);
        }
      }
    }
    for (const Access& output : reader.step->outputs) {
      gap = output.buffer == upper ? never : gap;
    }
  }
  return gap;
}

/// Whether the step turns all of one buffer into all of another, element for element.
bool replaces_in_place(const Program& program, const Step& step, const Overlap& overlap) {
  const Access& output = step.outputs[0];
  const auto is_whole = [&](const Access& access) {
    return access.bytes() == output.bytes() &&
           access.bytes() == program.buffers[access.buffer].bytes &&
           access.element_bytes() == output.element_bytes();
  };
  return step.works_in_place && program.threads == 1 && is_whole(output) &&
         std::all_of(step.inputs.begin(), step.inputs.end(), [&](const Access& input) {
           return input.buffer != overlap.upper || is_whole(input);
         });
}

}  // namespace

Footprints::Footprints(const Program& program)
    : program_(program), inherited_(program.steps.size() + 2), created_(program.steps.size() + 2) {
  std::vector<Lifetime> lifetimes = lifetimes_of(program);
  for (const Step& step : program.steps) {
    if (step.scratch) {
      lifetimes[*step.scratch] = {};  // It counts among the working bytes.
    }
  }
  for (const Lifetime& lifetime : lifetimes) {
    const std::int64_t bytes = aligned(program.buffers[usages_.size()].bytes);
    usages_.push_back({lifetime, -1});
    if (!lifetime.is_empty()) {
      inherited_[lifetime.first + 1] += bytes;
      inherited_[lifetime.last + 1] -= bytes;
      created_[lifetime.first + 1] += bytes;
    }
  }
  std::partial_sum(inherited_.begin(), inherited_.end(), inherited_.begin());
  std::partial_sum(created_.begin(), created_.end(), created_.begin());
  for (const Step& step : program.steps) {
    for (const auto* accesses : {&step.inputs, &step.outputs}) {
      for (const Access& access : *accesses) {
        std::int64_t& row_bytes = usages_[access.buffer].row_bytes;
        const bool is_same = access.origin == 0 &&
                             access.end() == program.buffers[access.buffer].bytes &&
                             (row_bytes < 0 || row_bytes == access.row_bytes());
        row_bytes = is_same ? access.row_bytes() : 0;
      }
    }
  }
}

std::int64_t Footprints::aligned(std::int64_t bytes) const {
  return round_up(bytes, program_.target->memory.alignment);
}

std::optional<Overlap> Footprints::overlap_candidates(std::size_t first, std::size_t end,
                                                      const Footprint& footprint) const {
  const Lifetime steps{static_cast<std::int64_t>(first), static_cast<std::int64_t>(end) - 1};
  std::optional<BufferId> lower;
  std::optional<BufferId> upper;
  const auto consider = [&](std::optional<BufferId>& best, BufferId id) {
    best = best && program_.buffers[*best].bytes >= program_.buffers[id].bytes ? best : id;
  };
  for (std::size_t index = first; index < end; ++index) {
    for (const Access& input : program_.steps[index].inputs) {
      const Lifetime& lifetime = usages_[input.buffer].lifetime;
      if (!lifetime.is_empty() && lifetime.first < steps.first && lifetime.last <= steps.last) {
        consider(upper, input.buffer);
      }
    }
    for (const Access& output : program_.steps[index].outputs) {
      if (usages_[output.buffer].lifetime.first >= steps.first &&
          footprint.rings.count(output.buffer) == 0) {
        consider(lower, output.buffer);
      }
    }
  }
  return lower && upper ? std::optional(Overlap{*lower, *upper}) : std::nullopt;
}

void Footprints::add_whole_buffers(std::size_t first, std::size_t end, Footprint& footprint) const {
  std::int64_t bytes = inherited_[first] + created_[end] - created_[first];
  for (const auto& [id, demand] : footprint.rings) {
    bytes -= aligned(program_.buffers[id].bytes);
  }
  if (const std::optional<Overlap>& overlap = footprint.overlap) {
    bytes -= std::min(program_.buffers[overlap->lower].bytes - overlap->gap,
                      program_.buffers[overlap->upper].bytes);
  }
  footprint.peak_bytes = bytes + footprint.working_bytes;
}

Footprint Footprints::of_whole_step(std::size_t index) const {
  const Step& step = program_.steps[index];
  Footprint footprint;
  footprint.working_bytes = aligned(step.scratch_bytes) * program_.threads;
  const std::optional<Overlap> overlap = overlap_candidates(index, index + 1, footprint);
  if (overlap && replaces_in_place(program_, step, *overlap)) {
    footprint.overlap = overlap;
  }
  add_whole_buffers(index, index + 1, footprint);
  return footprint;
}

std::int64_t Footprints::working_bytes(const Chain& chain, const Footprint& footprint) const {
  const auto first = static_cast<std::int64_t>(chain.first());
  std::vector<std::int64_t> changes(chain.members().size() + 1);
  for (const auto& [id, demand] : footprint.rings) {
    const Usage& usage = usages_[id];
    const std::int64_t bytes = aligned(demand.rows * usage.row_bytes);
    changes[demand.is_transient ? usage.lifetime.first - first : 0] += bytes;
    (demand.is_transient ? changes[usage.lifetime.last + 1 - first] : changes.back()) -= bytes;
  }
  std::int64_t live = 0;
  std::int64_t most = 0;
  for (std::size_t index = 0; index < chain.members().size(); ++index) {
    live += changes[index];
    most = std::max(most,
                    live + aligned(chain.members()[index].step->scratch_bytes) * program_.threads);
  }
  return most;
}

Footprint Footprints::of(const Chain& chain) const {
  Footprint footprint;
  for (const auto& [id, demand] : chain.demands()) {
    const auto& [lifetime, row_bytes] = usages_[id];
    const bool is_private = lifetime.first >= static_cast<std::int64_t>(chain.first()) &&
                            lifetime.last < static_cast<std::int64_t>(chain.end());
    if (is_private && row_bytes > 0 && demand.rows * row_bytes < program_.buffers[id].bytes) {
      footprint.rings.emplace_hint(footprint.rings.end(), id, demand);
    }
  }
  footprint.working_bytes = working_bytes(chain, footprint);
  std::optional<Overlap> overlap = overlap_candidates(chain.first(), chain.end(), footprint);
  if (overlap) {
    overlap->gap = aligned(sliding_gap(chain, overlap->lower, overlap->upper));
    footprint.overlap =
        overlap->gap < program_.buffers[overlap->lower].bytes ? overlap : std::nullopt;
  }
  add_whole_buffers(chain.first(), chain.end(), footprint);
  return footprint;
}

}  // namespace ingot::compiler
