#pragma once

// Which rows a step of a chain computes in which turn.

#include <algorithm>
#include <cstdint>

#include "ingot/detail/base/image.hpp"
#include "ingot/detail/format/schema.hpp"

namespace ingot::INGOT_DETAIL {

inline constexpr std::uint32_t max_chain_steps = 128;
inline constexpr std::uint32_t max_chain_turns = 1U << 15U;

/// How many of its rows a step has finished once it has had so many turns of its chain.
inline std::uint32_t rows_done(const schema::Schedule& schedule, std::uint32_t turns,
                               std::uint32_t rows) {
  if (turns <= schedule.start()) {
    return 0;
  }
  const std::uint32_t bands = (turns - 1 - schedule.start()) / schedule.period() + 1;
  return static_cast<std::uint32_t>(
      std::min<std::uint64_t>(std::uint64_t{bands} * schedule.rows() - schedule.lag(), rows));
}

/// The rows that a step computes in one turn, which may be none.
inline Range rows_in_turn(const schema::Schedule& schedule, std::uint32_t turn,
                          std::uint32_t rows) {
  return {rows_done(schedule, turn, rows), rows_done(schedule, turn + 1, rows)};
}

}  // namespace ingot::INGOT_DETAIL
