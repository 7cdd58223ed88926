#pragma once

// Proves that the counts of steps, and the true shapes of outputs, lie where they may be read.

#include <cstdint>

#include "ingot/detail/format/true_shape.hpp"
#include "ingot/detail/run/verify.hpp"
#include "ingot/detail/steps/counted/count.hpp"

namespace ingot::INGOT_DETAIL {

inline bool has_sound_count(const schema::Step& step, Sweep sweep, const schema::Plan& plan) {
  const schema::Count* count = step.count();
  return count == nullptr ||
         (sweep == Sweep::output_rows && step.schedule() == nullptr && count->bound() != 0 &&
          row_count(step, sweep) % count->bound() == 0 && is_count(count->operand()) &&
          count->operand().space() != schema::Space::External &&
          is_in_bounds(count->operand(), plan));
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
