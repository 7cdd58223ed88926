#pragma once

// Proves that in every chain each row is written before it is read and is still in its ring then,
// and that every step finishes.

#include <cstdint>

#include "ingot/detail/run/kernel_table.hpp"

namespace ingot::INGOT_DETAIL {

/// A verified step of a chain.
struct ScheduledStep {
  ScheduledStep(const schema::Plan& plan, KernelTable kernels, std::uint32_t index)
      : step(*plan.steps()->Get(index)),
        kernel(*find_kernel(kernels, step.op_type())),
        rows(row_count(step, kernel.sweep)) {}

  bool finishes_in(std::uint32_t turns) const {
    const schema::Schedule* schedule = step.schedule();
    return schedule != nullptr && schedule->period() != 0 && schedule->lag() < schedule->rows() &&
           kernel.sweep < Sweep::time && rows_done(*schedule, turns, rows) == rows;
  }

  std::uint32_t rows_written(const schema::Operand& output, std::uint32_t turns) const {
    const std::uint32_t done = rows_done(*step.schedule(), turns, rows);
    if (kernel.sweep == Sweep::input_rows) {
      return done == rows ? output.height() : 0;
    }
    return done;
  }

  const schema::Step& step;
  const KernelEntry& kernel;
  std::uint32_t rows;
};

inline bool keeps_up(const ScheduledStep& writer, const schema::Operand& written,
                     const ScheduledStep& reader, std::uint32_t input, std::uint32_t turns) {
  const schema::Operand& read = *reader.step.inputs()->Get(input);
  if (written.height() != read.height() || written.rows_held() != read.rows_held()) {
    return false;
  }
  const catalogue::Reading reading{reader.step.op(), input, read.height(),
                                   first_output(reader.step).height()};
  for (std::uint32_t turn = 0; turn < turns; ++turn) {
    const Range band = rows_in_turn(*reader.step.schedule(), turn, reader.rows);
    const Range needed = band.empty() ? band : reader.kernel.reads(reading, band);
    if (!needed.empty()) {
      const std::uint32_t present = writer.rows_written(written, turn + 1);
      if (present < needed.end || present - needed.begin > read.rows_held()) {
        return false;
      }
    }
  }
  return true;
}

/// Whether two operands of one tensor are separate channels of the same pixels.
inline bool are_side_by_side(const schema::Operand& a, const schema::Operand& b) {
  const auto ends_before = [](const schema::Operand& left, const schema::Operand& right) {
    return left.offset() + left.channels() * size_of(left.type()) <= right.offset();
  };
  return a.pixel_stride() == b.pixel_stride() && (ends_before(a, b) || ends_before(b, a));
}

inline bool is_fed(const schema::Plan& plan, KernelTable kernels, Range chain, std::uint32_t turns,
                   std::uint32_t reader, std::uint32_t input) {
  const schema::Operand& read = *plan.steps()->Get(reader)->inputs()->Get(input);
  if (read.link() == 0) {
    return read.rows_held() == read.height();
  }
  bool has_writer = false;
  for (std::uint32_t writer = chain.begin; writer < chain.end; ++writer) {
    for (const schema::Operand* written : *plan.steps()->Get(writer)->outputs()) {
      if (written->link() == read.link() && !are_side_by_side(*written, read)) {
        has_writer = true;
        if (writer >= reader ||
            !keeps_up({plan, kernels, writer}, *written, {plan, kernels, reader}, input, turns)) {
          return false;
        }
      }
    }
  }
  return has_writer;
}

inline bool is_sound_chain(const schema::Plan& plan, KernelTable kernels, std::uint32_t first) {
  const schema::Chain& chain = *plan.steps()->Get(first)->chain();
  if (chain.steps() == 0 || chain.steps() > max_chain_steps || chain.turns() > max_chain_turns ||
      chain.steps() > plan.steps()->size() - first) {
    return false;
  }
  const Range members{first, first + chain.steps()};
  for (std::uint32_t index = members.begin; index < members.end; ++index) {
    const ScheduledStep member(plan, kernels, index);
    if (!member.finishes_in(chain.turns())) {
      return false;
    }
    for (std::uint32_t input = 0; input < member.step.inputs()->size(); ++input) {
      if (!is_fed(plan, kernels, members, chain.turns(), index, input)) {
        return false;
      }
    }
  }
  return true;
}

/// The steps themselves must have been verified.
inline bool verify_chains(const schema::Plan& plan, KernelTable kernels, Error& error) {
  for (std::uint32_t index = 0; index < plan.steps()->size();) {
    const schema::Step& step = *plan.steps()->Get(index);
    if (step.chain() == nullptr ? step.schedule() != nullptr
                                : !is_sound_chain(plan, kernels, index)) {
      fail(error, ErrorCode::damaged_plan) << "the plan is damaged: the schedule from ";
      name_step(error, plan, index) << " on is unsound";
      return false;
    }
    index += step.chain() == nullptr ? 1 : step.chain()->steps();
  }
  return true;
}

}  // namespace ingot::INGOT_DETAIL
