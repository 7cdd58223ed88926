// Buffers are placed one by one, each at the lowest offset that is free for its whole lifetime and
// that the rule in force allows. The result depends on the order, so several are tried. Regions
// follow one another, fastest first, and no buffer lies across a boundary.

#include "compiler/arena/place.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <utility>

#include "compiler/arena/spread.hpp"
#include "compiler/arena/sweep.hpp"
#include "compiler/program/lifetimes.hpp"
#include "compiler/program/regions.hpp"
#include "ingot/detail/format/regions.hpp"

namespace ingot::compiler {
namespace {

using Order = std::vector<BufferId>;

struct Placement {
  /// By buffer.
  std::vector<std::int64_t> offsets;
  std::int64_t bytes = std::numeric_limits<std::int64_t>::max();
};

class Placer {
 public:
  explicit Placer(const Program& program)
      : program_(program),
        boundaries_(program.regions),
        lifetimes_(lifetimes_of(program)),
        blocks_(program.buffers.size()) {
    const std::vector<bool> is_apart = buffers_kept_apart(program);
    for (BufferId id = 0; id < blocks_.size(); ++id) {
      blocks_[id].bytes = program.buffers[id].bytes;
      blocks_[id].alignment = program.target->memory.alignment;
      if (!lifetimes_[id].is_empty() && blocks_[id].bytes != 0 && !is_apart[id]) {
        used_.push_back(id);
      }
    }
    for (const Step& step : program.steps) {
      if (step.scratch) {
        blocks_[*step.scratch].alignment = program.scratch_alignment();
      }
    }
    for (const Overlap& overlap : program.overlaps) {
      gaps_[{overlap.lower, overlap.upper}] = overlap.gap;
      blocks_[overlap.lower].may_overlap = true;
    }
    by_birth_ = sorted(used_, [&](BufferId id) { return lifetimes_[id].first; });
    knows_rivals_ = find_rivals();
  }

  const Order& buffers() const { return used_; }

  Placement tightest() {
    if (!knows_rivals_) {
      Placement swept{
          place_in_one_sweep(program_, lifetimes_, by_birth_, program_.scratch_alignment()), 0};
      for (const BufferId id : used_) {
        swept.bytes = std::max(swept.bytes, swept.offsets[id] + blocks_[id].bytes);
      }
      const std::int64_t start = boundaries_.fit(0, swept.bytes);
      for (const BufferId id : used_) {
        swept.offsets[id] += start;
      }
      swept.bytes += start;
      return swept;
    }
    const auto duration = [&](BufferId id) {
      return lifetimes_[id].last - lifetimes_[id].first + 1;
    };
    consider(sorted(by_birth_, [&](BufferId id) { return -blocks_[id].bytes; }));
    consider(sorted(by_birth_, [&](BufferId id) { return -blocks_[id].bytes * duration(id); }));
    consider(by_birth_);
    consider(sorted(by_birth_, [&](BufferId id) { return -lifetimes_[id].last; }));
    improve();
    return best_;
  }

  /// Has the most traffic in the fastest regions, of those that end by the limit.
  Placement quickest(std::int64_t limit) {
    Placement tight = tightest();
    if (!knows_rivals_) {
      return tight;
    }
    traffic_ = traffic_of(program_);
    limit_ = std::max(limit, tight.bytes);
    consider(sorted(by_birth_, [&](BufferId id) {
      return -traffic_[id] / static_cast<double>(blocks_[id].bytes);
    }));
    consider(sorted(by_birth_, [&](BufferId id) { return -traffic_[id]; }));
    improve();
    return best_;
  }

  /// Of each tensor, one thread takes the upper rows and the other the lower. Where a buffer reuses
  /// bytes that the other thread wrote last, they must first pass between the cores' caches. So
  /// here buffers share bytes only if they share their centre.
  std::optional<Placement> by_halves(std::int64_t limit) const {
    const auto half = [&](BufferId id) {
      return round_up(divide_up(blocks_[id].bytes, 2), program_.scratch_alignment());
    };
    std::vector<std::int64_t> centres;
    std::int64_t top = 0;
    const auto lowest_centred = [&](BufferId id, const std::vector<std::int64_t>& offsets) {
      std::set<std::int64_t> taken;
      for (const BufferId other : blocks_[id].rivals) {
        taken.insert(offsets[other] < 0 ? -1 : offsets[other] + half(other));
      }
      auto centre = std::find_if(centres.begin(), centres.end(),
                                 [&](std::int64_t each) { return taken.count(each) == 0; });
      if (centre == centres.end()) {
        centre = centres.insert(centre, top + half(id));
        top += 2 * half(id);
      }
      return *centre - half(id);
    };
    const Order by_size = sorted(used_, [&](BufferId id) { return -blocks_[id].bytes; });
    std::optional<Placement> placement =
        knows_rivals_ ? place_in_order(by_size, lowest_centred, limit) : std::nullopt;
    if (!placement || top > limit) {
      return std::nullopt;
    }
    placement->bytes = top;
    return placement;
  }

 private:
  struct Block {
    std::int64_t bytes = 0;
    std::int64_t alignment = 1;
    bool may_overlap = false;
    /// The blocks that are live at some time that this one is.
    std::vector<std::uint32_t> rivals;
  };

  template <class Key>
  static Order sorted(Order order, Key key) {
    std::stable_sort(order.begin(), order.end(),
                     [&](BufferId a, BufferId b) { return key(a) < key(b); });
    return order;
  }

  /// False if so many blocks are live together that a search would take quadratic time.
  bool find_rivals() {
    const std::int64_t most_pairs = 500'000 + 64 * static_cast<std::int64_t>(by_birth_.size());
    Order live;
    for (const BufferId id : by_birth_) {
      live.erase(
          std::remove_if(live.begin(), live.end(),
                         [&](BufferId other) { return !lifetimes_[other].meets(lifetimes_[id]); }),
          live.end());
      for (const BufferId other : live) {
        blocks_[id].rivals.push_back(other);
        blocks_[other].rivals.push_back(id);
      }
      pairs_ += static_cast<std::int64_t>(live.size());
      if (pairs_ > most_pairs) {
        return false;
      }
      live.push_back(id);
    }
    return true;
  }

  /// How far above `lower`'s start `upper` must start.
  std::int64_t clearance(BufferId lower, BufferId upper) const {
    const auto gap = blocks_[lower].may_overlap ? gaps_.find({lower, upper}) : gaps_.end();
    return gap == gaps_.end() ? blocks_[lower].bytes : gap->second;
  }

  /// `rule(id, offsets so far)` gives each block's offset. Nothing if the arena would pass the
  /// limit.
  template <class Rule>
  std::optional<Placement> place_in_order(const Order& order, Rule rule, std::int64_t limit) const {
    Placement placement{std::vector<std::int64_t>(blocks_.size(), -1), 0};
    for (const BufferId id : order) {
      placement.offsets[id] = rule(id, placement.offsets);
      placement.bytes = std::max(placement.bytes, placement.offsets[id] + blocks_[id].bytes);
      if (placement.bytes > limit) {
        return std::nullopt;
      }
    }
    return placement;
  }

  /// What a block adds to the cost of a placement: its top, or else its traffic in slow regions.
  double cost_of(const Placement& placement, BufferId id) const {
    const std::int64_t offset = placement.offsets[id];
    return traffic_.empty() ? static_cast<double>(offset + blocks_[id].bytes)
                            : traffic_[id] * static_cast<double>(boundaries_.region_at(offset));
  }

  bool is_no_slower(const Placement& placement) const {
    double excess = 0;
    for (const BufferId id : used_) {
      excess += cost_of(placement, id) - cost_of(best_, id);
    }
    return excess < 0 || (excess == 0 && placement.bytes <= best_.bytes);
  }

  /// Keeps the first fit in that order if it is no worse than the best.
  void consider(const Order& order) {
    std::vector<std::pair<std::int64_t, std::int64_t>> taken;
    const auto first_fit = [&](BufferId id, const std::vector<std::int64_t>& offsets) {
      taken.clear();
      for (const BufferId other : blocks_[id].rivals) {
        if (offsets[other] >= 0) {
          taken.emplace_back(offsets[other] - clearance(id, other),
                             offsets[other] + clearance(other, id));
        }
      }
      std::sort(taken.begin(), taken.end());
      const Block& block = blocks_[id];
      std::int64_t offset = 0;
      do {
        offset = boundaries_.fit(offset, block.bytes);
        for (const auto& [below, above] : taken) {
          offset = offset > below ? std::max(offset, round_up(above, block.alignment)) : offset;
        }
      } while (offset != boundaries_.fit(offset, block.bytes));
      return offset;
    };
    std::optional<Placement> placement =
        place_in_order(order, first_fit, traffic_.empty() ? best_.bytes : limit_);
    if (placement && (traffic_.empty() || is_no_slower(*placement))) {
      best_ = std::move(*placement);
      best_order_ = order;
    }
  }

  /// Moves single blocks earlier in the best order, half of the time the costliest.
  void improve() {
    constexpr std::int64_t effort = 400'000;
    const auto count = static_cast<std::int64_t>(by_birth_.size());
    const std::int64_t rounds = count < 4 ? 0 : std::min(count * count, effort / (pairs_ + count));
    std::minstd_rand random;  // NOLINT(cert-msc51-cpp): the same model must give the same plan.
    for (std::int64_t round = 0; round < rounds; ++round) {
      Order order = best_order_;
      const auto cost = [&](BufferId id) { return cost_of(best_, id); };
      const auto moved =
          round % 2 == 0
              ? std::max_element(order.begin(), order.end(),
                                 [&](BufferId a, BufferId b) { return cost(a) < cost(b); })
              : order.begin() + static_cast<std::int64_t>(random()) % count;
      const auto place = static_cast<std::int64_t>(random()) % (moved - order.begin() + 1);
      std::rotate(order.begin() + place, moved, moved + 1);
      consider(order);
    }
  }

  const Program& program_;
  Boundaries boundaries_;
  std::vector<Lifetime> lifetimes_;
  std::vector<Block> blocks_;
  std::map<std::pair<BufferId, BufferId>, std::int64_t> gaps_;
  Order used_;
  Order by_birth_;
  std::int64_t pairs_ = 0;
  bool knows_rivals_ = false;
  Placement best_;
  Order best_order_;
  /// Empty while the search is for the tightest.
  std::vector<double> traffic_;
  std::int64_t limit_ = 0;
};

void mark_untouched_inputs(Program& program) {
  for (ProgramPort& input : program.inputs) {
    if (input.is_preserved || input.source != Source::Arena) {
      continue;
    }
    const Buffer& own = program.buffers[input.access.buffer];
    input.is_preserved =
        std::none_of(program.buffers.begin(), program.buffers.end(), [&](const Buffer& other) {
          return &other != &own && other.space == schema::Space::Arena && other.bytes != 0 &&
                 other.offset < own.offset + own.bytes && own.offset < other.offset + other.bytes;
        });
  }
}

}  // namespace

void place(Program& program) {
  Placer placer(program);
  std::optional<Placement> placement =
      program.room_for_halves ? placer.by_halves(*program.room_for_halves) : std::nullopt;
  if (!placement) {
    const std::int64_t room = room_in_regions(program) - lay_out_state(program);
    placement = program.regions.size() > 1 ? placer.quickest(room) : placer.tightest();
  }
  for (const BufferId id : placer.buffers()) {
    program.buffers[id].offset = placement->offsets[id];
  }
  program.arena_bytes = placement->bytes;
  if (!program.regions.empty()) {
    close_up_regions(program, placer.buffers());
  }
  mark_untouched_inputs(program);
}

std::int64_t arena_size(const Program& program) {
  const std::int64_t bytes = Placer(program).tightest().bytes;
  return program.regions.empty()
             ? bytes
             : round_up(std::max<std::int64_t>(bytes, 1), detail::region_multiple) +
                   lay_out_state(program);
}

}  // namespace ingot::compiler
