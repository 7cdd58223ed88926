#pragma once

// Proves, once, that running a plan touches nothing outside the arena, the plan and the external
// inputs.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/run/kernel_table.hpp"
#include "ingot/detail/run/verify_chain.hpp"

namespace ingot::INGOT_DETAIL {

inline bool is_in_bounds(const schema::Operand& operand, const schema::Plan& plan) {
  const auto element = static_cast<std::uint32_t>(size_of(operand.type()));
  const std::uint32_t row_bytes =
      checked_product({operand.width(), operand.pixel_stride(), element});
  if (row_bytes == 0 || checked_product({row_bytes, operand.height()}) > max_bytes ||
      operand.channels() == 0 || operand.channels() > operand.pixel_stride() ||
      operand.rows_held() == 0 || operand.rows_held() > operand.height()) {
    return false;
  }
  if (operand.space() == schema::Space::External) {
    const TensorInfo input = info_of(*plan.inputs(), operand.offset());
    return input.source == Source::External && input.type == operand.type() &&
           input.row_bytes == row_bytes && input.bytes / row_bytes == operand.height();
  }
  const bool is_constant = operand.space() == schema::Space::Constants;
  return (is_constant || operand.space() == schema::Space::Arena) &&
         operand.offset() % element == 0 &&
         fits(operand.offset(), bytes_spanned(operand),
              is_constant ? plan.constants()->size() : plan.arena_bytes());
}

inline bool is_in_bounds(const schema::Step& step, const schema::Plan& plan) {
  // Only a chain may hold a ring.
  const auto is_sound = [&](const schema::Operand& operand) {
    return is_in_bounds(operand, plan) &&
           (step.schedule() != nullptr || operand.rows_held() == operand.height());
  };
  for (const schema::Operand* input : *step.inputs()) {
    // No other step knows that a frame's planes may lie apart.
    if (!is_sound(*input) ||
        (input->space() == schema::Space::External && step.op_type() != schema::Op::Camera &&
         port_at(*plan.inputs(), input->offset()).camera() != 0)) {
      return false;
    }
  }
  for (const schema::Operand* output : *step.outputs()) {
    if (output->space() != schema::Space::Arena || !is_sound(*output)) {
      return false;
    }
  }
  const schema::Scratch* scratch = step.scratch();
  return scratch == nullptr ||
         ((scratch->offset() | scratch->bytes()) % scratch_alignment == 0 &&
          fits(scratch->offset(), checked_product({scratch->bytes(), plan.threads()}),
               plan.arena_bytes()));
}

inline bool verify_steps(const schema::Plan& plan, KernelTable kernels, Error& error) {
  for (std::uint32_t index = 0; index < plan.steps()->size(); ++index) {
    const schema::Step& step = *plan.steps()->Get(index);
    const KernelEntry* kernel = find_kernel(kernels, step.op_type());
    const bool is_known = step.op_type() != schema::Op::NONE && step.op_type() <= schema::Op::MAX;
    if (kernel == nullptr && is_known) {
      fail(error, ErrorCode::missing_kernel)
          << "this build lacks the kernel " << schema::EnumNameOp(step.op_type()) << ", needed by ";
      name_step(error, plan, index)
          << "; to leave room for it, export with --extra-kernels or --kernels-of";
      return false;
    }
    if (kernel == nullptr || !is_in_bounds(step, plan) || !kernel->check({plan, step})) {
      fail(error, ErrorCode::damaged_plan) << "the plan is damaged: ";
      name_step(error, plan, index) << " does not fit its operands";
      return false;
    }
  }
  return true;
}

inline bool verify(const schema::Plan& plan, KernelTable kernels, Error& error) {
  if (reinterpret_cast<std::uintptr_t>(plan.constants()->data()) % plan_alignment != 0 &&
      plan.constants()->size() != 0) {
    fail(error, ErrorCode::damaged_plan) << "the plan is damaged: its constants are misaligned";
    return false;
  }
  return verify_steps(plan, kernels, error) && verify_chains(plan, kernels, error);
}

}  // namespace ingot::INGOT_DETAIL
