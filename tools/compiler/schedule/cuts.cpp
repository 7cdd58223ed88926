#include "compiler/schedule/cuts.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>

#include "compiler/schedule/cost.hpp"

namespace ingot::compiler {
namespace {

/// What a byte of ring is worth in cycles, for each roominess.
constexpr std::array byte_prices{1e6, 32.0, 4.0, 1.0, 0.25, 1.0 / 32};

/// Makes a schedule that holds a camera's whole frame the last resort.
constexpr double whole_frame_cycles = 1e15;

bool gains_from_cache(const Program& program, const Step& step) {
  const Target& target = *program.target;
  return step.takes_frame() ||
         (!target.is_microcontroller() && 16 * step.outputs[0].bytes() > target.memory.cache_bytes);
}

bool holds_whole_frame(const Step& step, const Footprint& footprint) {
  return step.takes_frame() && footprint.rings.count(step.outputs[0].buffer) == 0;
}

/// The stretch's cycles, and a fine for each byte of what the caution avoids.
double price_of(const Stretch& stretch, std::int64_t peak_bytes, Caution caution) {
  constexpr double fine = 1000;
  std::int64_t bytes = caution == Caution::none ? 0 : stretch.drift_bytes;
  if (caution == Caution::crowding) {
    bytes += std::max<std::int64_t>(stretch.peak_bytes - peak_bytes / 4 * 3, 0);
  }
  return stretch.cycles + fine * static_cast<double>(bytes);
}

/// Numbers the tensors that pass between members, so that opening a plan can follow them.
void link(const Chain& chain, Program& program) {
  std::map<std::tuple<BufferId, std::int64_t, std::int64_t, std::int64_t>, std::uint16_t> links;
  for (const Chain::Feed& feed : chain.feeds()) {
    Access& written = program.steps[chain.first() + feed.writer].outputs[feed.output];
    const auto key =
        std::tuple(written.buffer, written.origin, written.height, written.row_bytes());
    written.link = links.try_emplace(key, links.size() + 1).first->second;
    program.steps[chain.first() + feed.reader].inputs[feed.input].link = written.link;
  }
}

void impose(const Chain& chain, const Footprint& footprint, Program& program) {
  program.steps[chain.first()].chain.emplace(chain.members().size(), chain.turns());
  for (std::size_t index = 0; index < chain.members().size(); ++index) {
    program.steps[chain.first() + index].schedule = chain.members()[index].schedule;
  }
  for (const auto& [id, demand] : footprint.rings) {
    program.buffers[id].ring_rows = demand.rows;
    program.buffers[id].is_transient = demand.is_transient;
  }
  for (const Chain::Member& member : chain.members()) {
    for (const Access& output : member.step->outputs) {
      Buffer& buffer = program.buffers[output.buffer];
      buffer.bytes = buffer.ring_rows == 0 ? buffer.bytes : buffer.ring_rows * output.row_bytes();
    }
  }
  link(chain, program);
}

}  // namespace

Cuts::Cuts(const Program& program, bool saves_memory) : program_(program), footprints_(program) {
  for (const double price : byte_prices) {
    std::vector<std::int64_t>& bands = bands_.emplace_back();
    for (const Step& step : program.steps) {
      bands.push_back(has_rows(step) ? best_band(program, step, price) : 1);
    }
  }
  for (std::size_t first = 0; first < program.steps.size(); ++first) {
    const Step& step = program.steps[first];
    const Footprint footprint = footprints_.of_whole_step(first);
    const double cycles =
        holds_whole_frame(step, footprint) ? whole_frame_cycles : whole_step_cycles(program, step);
    stretches_.push_back({first, first + 1, std::nullopt, cycles, footprint.peak_bytes});
    if (has_rows(step) && (saves_memory || gains_from_cache(program, step))) {
      for (std::size_t roominess = 0; roominess < bands_.size(); ++roominess) {
        add_chains(first, roominess);
      }
    }
  }
}

void Cuts::add_chains(std::size_t first, std::size_t roominess) {
  // The work is cubic in the length of chains, so a large program makes do with short ones.
  const std::size_t longest = std::clamp<std::size_t>(16384 / program_.steps.size(), 6, 96);
  const std::size_t last_end = std::min(first + longest, program_.steps.size());
  Chain chain(program_, first);
  double computing = 0;
  while (chain.end() < last_end && chain.extend(bands_[roominess][chain.end()])) {
    computing += computing_cycles(program_, chain.members().back());
    const Footprint footprint = footprints_.of(chain);
    const double waiting = holds_whole_frame(program_.steps[first], footprint)
                               ? whole_frame_cycles
                               : waiting_cycles(chain, footprint);
    const std::int64_t drift = footprint.overlap ? footprint.overlap->gap : 0;
    stretches_.push_back(
        {first, chain.end(), roominess, computing + waiting, footprint.peak_bytes, drift});
  }
}

std::int64_t Cuts::least_peak() const {
  std::vector<std::int64_t> least(program_.steps.size() + 1,
                                  std::numeric_limits<std::int64_t>::max());
  least.front() = 0;
  for (const Stretch& stretch : stretches_) {
    least[stretch.end] =
        std::min(least[stretch.end], std::max(least[stretch.first], stretch.peak_bytes));
  }
  return least.back();
}

std::optional<std::vector<Stretch>> Cuts::fastest(std::int64_t peak_bytes, Caution caution) const {
  std::vector<double> cycles(program_.steps.size() + 1, std::numeric_limits<double>::infinity());
  std::vector<const Stretch*> last(cycles.size());
  cycles.front() = 0;
  for (const Stretch& stretch : stretches_) {
    const double total = cycles[stretch.first] + price_of(stretch, peak_bytes, caution);
    if (stretch.peak_bytes <= peak_bytes && total < cycles[stretch.end]) {
      cycles[stretch.end] = total;
      last[stretch.end] = &stretch;
    }
  }
  std::vector<Stretch> chosen;
  for (std::size_t end = program_.steps.size(); end != 0; end = last[end]->first) {
    if (last[end] == nullptr) {
      return std::nullopt;
    }
    chosen.push_back(*last[end]);
  }
  std::reverse(chosen.begin(), chosen.end());
  return chosen;
}

Chain Cuts::chain_of(const Stretch& stretch) const {
  Chain chain(program_, stretch.first);
  while (chain.end() < stretch.end) {
    chain.extend(bands_[*stretch.roominess][chain.end()]);
  }
  Chain delayed = chain;
  delayed.delay_sources();
  return footprints_.of(delayed).peak_bytes < stretch.peak_bytes ? delayed : chain;
}

Program Cuts::apply(const std::vector<Stretch>& stretches) const {
  Program program = program_;
  for (const Stretch& stretch : stretches) {
    Footprint footprint;
    if (stretch.roominess) {
      const Chain chain = chain_of(stretch);
      footprint = footprints_.of(chain);
      impose(chain, footprint, program);
    } else {
      footprint = footprints_.of_whole_step(stretch.first);
    }
    if (footprint.overlap) {
      program.overlaps.push_back(*footprint.overlap);
    }
  }
  for (Step& step : program.steps) {
    step.grain = grain_of(program, step, step.schedule ? step.schedule->rows() : step.rows());
  }
  return program;
}

}  // namespace ingot::compiler
