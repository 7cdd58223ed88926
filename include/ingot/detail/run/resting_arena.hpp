#pragma once

// Where state lies in an arena between runs, and what lies around it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/base/image.hpp"
#include "ingot/detail/run/routines.hpp"

namespace ingot::INGOT_DETAIL {

inline bool is_state(const schema::Port& port) {
  return port.source() == Source::State && bytes_of(port) != 0;
}

/// How many of the inputs before that index are state.
inline std::uint32_t states_before(const schema::Plan& plan, std::size_t index) {
  std::uint32_t count = 0;
  while (index != 0) {
    count += is_state(port_at(*plan.inputs(), --index)) ? 1 : 0;
  }
  return count;
}

inline std::uint32_t state_count(const schema::Plan& plan) {
  return states_before(plan, plan.inputs()->size());
}

class RestingArena {
 public:
  RestingArena(const schema::Plan& plan, const Memory& memory, internal::Digest digest)
      : plan_(plan), memory_(memory), digest_(digest) {}

  const schema::Plan& plan() const { return plan_; }
  std::byte* at(std::uint32_t offset) const { return address_of(memory_, offset); }

  void clear_state() const {
    for (const schema::Port* port : *plan_.inputs()) {
      if (!is_state(*port)) {
        continue;
      }
      std::byte* const state = at(port->offset());
      const std::uint32_t bytes = bytes_of(*port);
      const auto* initial = port->initial();
      if (initial == nullptr || initial->size() == 0) {
        std::memset(state, port->zero_point(), bytes);
        continue;
      }
      for (std::uint32_t done = 0; done < bytes; done += initial->size()) {
        std::memcpy(state + done, initial->data(), std::min(initial->size(), bytes - done));
      }
    }
  }

  std::size_t state_digest() const {
    std::size_t digest = 1;
    for (const schema::Port* port : *plan_.inputs()) {
      if (port->source() == Source::State) {
        digest = digest_(digest, at(port->offset()), bytes_of(*port));
      }
    }
    return digest;
  }

  void clear_witnesses() const {
    for_each_witness([this](Range bytes) { std::memset(at(bytes.begin), 0, bytes.size()); });
  }

  std::size_t witness_digest() const {
    std::size_t digest = 1;
    for_each_witness([&](Range bytes) { digest = digest_(digest, at(bytes.begin), bytes.size()); });
    return digest;
  }

  /// So many bytes that belong to no input or output; empty if there are none.
  Range idle_bytes(std::uint32_t count) const {
    Range gap = next_gap(memory_.shared_bytes, true);
    while (!gap.empty() && gap.size() < count) {
      gap = next_gap(gap.end, true);
    }
    return gap.empty() ? Range{} : Range{gap.begin, gap.begin + count};
  }

 private:
  /// The first stretch from that offset on that holds no input, and if so asked no output either.
  /// No such port may start before the offset and reach past it.
  Range next_gap(std::uint32_t from, bool avoids_outputs) const {
    Range gap{from, 0};
    // A port's size is dear to find, so those that an earlier pass has left behind are skipped.
    std::uint32_t passed = from;
    const auto avoid = [&](const Ports& ports) {
      for (const schema::Port* port : ports) {
        const std::uint32_t offset = port->offset();
        const bool matters = offset >= passed && offset < gap.end && in_arena(port->source());
        const std::uint32_t bytes = matters ? bytes_of(*port) : 0;
        if (bytes != 0 && offset > gap.begin) {
          gap.end = offset;
        } else if (bytes != 0) {
          gap.begin = std::max(gap.begin, offset + bytes);
        }
      }
    };
    do {
      from = gap.begin;
      gap.end = end_of_block(plan_, memory_, from);
      avoid(*plan_.inputs());
      if (avoids_outputs) {
        avoid(*plan_.outputs());
      }
      passed = from + 1;
    } while (gap.begin != from);
    return gap;
  }

  /// The witnesses are the bytes around the inputs. Another net's arena is all of a piece, so the
  /// ends of each gap are enough.
  template <class Visit>
  void for_each_witness(Visit visit) const {
    constexpr std::uint32_t reach = 1024;
    for (Range gap = next_gap(memory_.shared_bytes, false); !gap.empty();
         gap = next_gap(gap.end, false)) {
      if (gap.size() > 2 * reach) {
        visit(Range{gap.begin, gap.begin + reach});
        gap.begin = gap.end - reach;
      }
      visit(gap);
    }
  }

  const schema::Plan& plan_;
  const Memory& memory_;
  internal::Digest digest_;
};

}  // namespace ingot::INGOT_DETAIL
