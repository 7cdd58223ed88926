// Of each tensor, one thread takes the upper rows and the other the lower. Where a buffer reuses
// bytes that the other thread wrote last, they must first pass between the cores' caches. So here
// buffers share bytes only in slots, and each lies at the centre of its slot.

#include "compiler/arena/halves.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "compiler/arena/lifetimes.hpp"
#include "ingot/detail/verify.hpp"

namespace ingot::compiler {
namespace {

struct Slot {
  std::int64_t centre = 0;
  /// The lifetimes of its buffers, by their last steps.
  std::map<std::int64_t, Lifetime> taken;

  bool is_free(const Lifetime& lifetime) const {
    const auto next = taken.lower_bound(lifetime.first);
    return next == taken.end() || !next->second.meets(lifetime);
  }
};

}  // namespace

void keep_halves_apart(Program& program, std::int64_t limit) {
  // It bounds the search for a free one.
  constexpr std::size_t most_slots = 1000;
  const std::vector<Lifetime> lifetimes = lifetimes_of(program);
  std::vector<Buffer> buffers = program.buffers;
  std::vector<BufferId> by_size;
  for (BufferId id = 0; id < lifetimes.size(); ++id) {
    if (!lifetimes[id].is_empty()) {
      by_size.push_back(id);
    }
  }
  std::stable_sort(by_size.begin(), by_size.end(),
                   [&](BufferId a, BufferId b) { return buffers[a].bytes > buffers[b].bytes; });

  std::vector<Slot> slots;
  std::int64_t total = 0;
  for (const BufferId id : by_size) {
    const std::int64_t half = round_up(divide_up(buffers[id].bytes, 2), program.target->alignment);
    auto slot = std::find_if(slots.begin(), slots.end(),
                             [&](const Slot& each) { return each.is_free(lifetimes[id]); });
    if (slot == slots.end()) {
      if (slots.size() == most_slots) {
        return;
      }
      slot = slots.insert(slot, {total + half});
      total += 2 * half;
    }
    slot->taken.emplace(lifetimes[id].last, lifetimes[id]);
    buffers[id].offset = slot->centre - half;
  }

  std::int64_t slack = 0;
  for (const Step& step : program.steps) {
    slack = std::max(slack, step.slack);
  }
  if (total + slack <= std::min<std::int64_t>(limit, detail::max_bytes)) {
    program.buffers = std::move(buffers);
    program.arena_bytes = total + slack;
  }
}

}  // namespace ingot::compiler
