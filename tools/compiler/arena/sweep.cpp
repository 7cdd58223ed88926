#include "compiler/arena/sweep.hpp"

#include <limits>
#include <map>
#include <set>
#include <utility>

namespace ingot::compiler {
namespace {

/// The unused parts of an endless arena.
class Holes {
 public:
  Holes() { add(0, std::numeric_limits<std::int64_t>::max()); }

  std::int64_t take(std::int64_t bytes) {
    const auto [size, offset] = *by_size_.lower_bound({bytes, 0});
    remove(by_offset_.find(offset));
    if (size > bytes) {
      add(offset + bytes, size - bytes);
    }
    return offset;
  }

  void give_back(std::int64_t offset, std::int64_t bytes) {
    if (const auto above = by_offset_.find(offset + bytes); above != by_offset_.end()) {
      bytes += above->second;
      remove(above);
    }
    if (auto below = by_offset_.lower_bound(offset); below != by_offset_.begin()) {
      if (--below; below->first + below->second == offset) {
        offset = below->first;
        bytes += below->second;
        remove(below);
      }
    }
    add(offset, bytes);
  }

 private:
  using Sizes = std::map<std::int64_t, std::int64_t>;

  void add(std::int64_t offset, std::int64_t bytes) {
    by_offset_.emplace(offset, bytes);
    by_size_.emplace(bytes, offset);
  }
  void remove(Sizes::iterator hole) {
    by_size_.erase({hole->second, hole->first});
    by_offset_.erase(hole);
  }

  Sizes by_offset_;
  std::set<std::pair<std::int64_t, std::int64_t>> by_size_;
};

}  // namespace

std::vector<std::int64_t> place_in_one_sweep(const Program& program,
                                             const std::vector<Lifetime>& lifetimes,
                                             const std::vector<BufferId>& by_birth,
                                             std::int64_t alignment) {
  const auto bytes_of = [&](BufferId id) { return round_up(program.buffers[id].bytes, alignment); };
  std::vector<std::int64_t> offsets(program.buffers.size());
  std::multimap<std::int64_t, BufferId> by_death;
  Holes holes;
  for (const BufferId id : by_birth) {
    while (!by_death.empty() && by_death.begin()->first < lifetimes[id].first) {
      const BufferId dead = by_death.extract(by_death.begin()).mapped();
      holes.give_back(offsets[dead], bytes_of(dead));
    }
    offsets[id] = holes.take(bytes_of(id));
    by_death.emplace(lifetimes[id].last, id);
  }
  return offsets;
}

}  // namespace ingot::compiler
