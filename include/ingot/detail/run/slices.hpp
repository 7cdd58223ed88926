#pragma once

// Steps through a verified plan as execute.hpp does, but can stop between any two rows.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/catalogue/work.hpp"
#include "ingot/detail/format/schedule.hpp"
#include "ingot/detail/run/pushed_rows.hpp"
#include "ingot/detail/run/routines.hpp"

namespace ingot::INGOT_DETAIL {

/// Where a run has got to.
struct Cursor {
  /// The step that opens the current chain.
  std::uint32_t first = 0;
  std::uint32_t turn = 0;
  std::uint32_t step = 0;
  /// Of this step in this turn.
  std::uint32_t rows_done = 0;

  void next_step(const schema::Plan& plan) {
    const schema::Chain* chain = plan.steps()->Get(first)->chain();
    rows_done = 0;
    if (++step < first + (chain == nullptr ? 1 : chain->steps())) {
      return;
    }
    if (chain != nullptr && ++turn < chain->turns()) {
      step = first;
    } else {
      *this = {step, 0, step, 0};
    }
  }
};

/// One call's share of a run.
struct Slice {
  const Plan& plan;
  const internal::Runner& runner;
  const Memory& memory;
  const RunOptions& options;
  /// Null unless the caller pushes a frame.
  PushedRows* pushed;
  std::size_t work_left;
  bool has_worked = false;

  Result<Progress> advance(Cursor& cursor) {
    const schema::Plan& root = root_of(plan);
    for (; cursor.step < root.steps()->size(); cursor.next_step(root)) {
      const schema::Step& step = *root.steps()->Get(cursor.step);
      Range rows{0, catalogue::row_count(step)};
      if (step.schedule() != nullptr) {
        rows = rows_in_turn(*step.schedule(), cursor.turn, rows.end);
      }
      for (rows.begin += cursor.rows_done; rows.begin < rows.end;) {
        const catalogue::Work work(step);
        std::uint32_t count = affordable(work, rows.size());
        if (count == 0) {
          return Progress::paused;
        }
        if (pushed != nullptr && takes_rows(step)) {
          if (!pushed->supply({root, step, memory, options}, rows.begin)) {
            return Progress::needs_rows;
          }
          count = 1;
        }
        const internal::Piece piece{cursor.step, rows.begin, rows.begin + count};
        if (const Status status = runner.run_piece(plan, memory, options, piece); !status) {
          return status.error();
        }
        spend(work.of(count));
        rows.begin += count;
        cursor.rows_done += count;
        if (options.after_step) {
          options.after_step(cursor.step);
        }
      }
    }
    return Progress::done;
  }

 private:
  void spend(std::uint64_t work) {
    has_worked = true;
    if (work_left != SIZE_MAX) {
      work_left -= static_cast<std::size_t>(std::min<std::uint64_t>(work_left, work));
    }
  }

  /// How many of those rows to compute now. A slice never goes without work.
  std::uint32_t affordable(const catalogue::Work& work, std::uint32_t rows) const {
    if (work_left == SIZE_MAX || work.of(rows) <= work_left) {
      return rows;
    }
    const auto count = static_cast<std::uint32_t>(work_left / work.per_row);
    if (count >= work.multiple) {
      return count - count % work.multiple;
    }
    return has_worked ? 0 : std::min(work.multiple, rows);
  }
};

}  // namespace ingot::INGOT_DETAIL
