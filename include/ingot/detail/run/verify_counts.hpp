#pragma once

// Proves that the counts of steps, and the true shapes of outputs, lie where they may be read.

#include <cstdint>

#include "ingot/detail/format/true_shape.hpp"
#include "ingot/detail/run/kernel_table.hpp"

namespace ingot::INGOT_DETAIL {

inline bool has_sound_count(const schema::Step& step, Sweep sweep, const schema::Plan& plan) {
  return step.bound() == 0 || (sweep == Sweep::output_rows && step.schedule() == nullptr &&
                               row_count(step, sweep) % step.bound() == 0 &&
                               fits(step.count(), sizeof(std::int64_t), plan.arena_bytes()));
}

/// The steps must be sound in all else.
inline bool verify_counts(const schema::Plan& plan, KernelTable kernels, Error& error) {
  for (std::uint32_t index = 0; index < plan.steps()->size(); ++index) {
    const schema::Step& step = *plan.steps()->Get(index);
    if (!has_sound_count(step, find_kernel(kernels, step.op_type())->sweep, plan)) {
      fail(error, ErrorCode::damaged_plan) << "the plan is damaged: ";
      name_step(error, plan, index) << " has an unsound count";
      return false;
    }
  }
  for (const schema::Port* output : *plan.outputs()) {
    if (!has_sound_true_shape(*output, plan.arena_bytes())) {
      fail(error, ErrorCode::damaged_plan) << "the plan is damaged: an output's length is unsound";
      return false;
    }
  }
  return true;
}

}  // namespace ingot::INGOT_DETAIL
