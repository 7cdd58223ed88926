#pragma once

// Runs a verified plan.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/run/kernel_table.hpp"
#include "ingot/detail/steps/counted/count.hpp"

namespace ingot::INGOT_DETAIL {

/// Gives each thread a part of the rows, in multiples of the step's grain.
inline bool run_in_parallel(const KernelEntry& kernel, const StepContext& context, Range rows) {
  const std::uint32_t grain = context.step.grain();
  const std::uint32_t grains = divide_up(rows.size(), grain);
  const std::uint32_t parts = std::min(context.plan.threads(), grains);
  const auto boundary = [&](std::size_t part) {
    const std::uint32_t before = grains / parts * static_cast<std::uint32_t>(part) +
                                 std::min(static_cast<std::uint32_t>(part), grains % parts);
    return before == grains ? rows.end : rows.begin + before * grain;
  };
  bool failed[max_threads] = {};
  const auto task = [&](std::size_t part) {
    const StepContext own{context.plan, context.step, context.memory, context.options, part};
    failed[part] = !kernel.run(own, {boundary(part), boundary(part + 1)});
  };
  context.options.executor(parts, task);
  return std::find(failed, failed + parts, true) == failed + parts;
}

template <Variants features>
bool run_rows(const KernelEntry& kernel, const StepContext& context, Range rows) {
  if constexpr (has_any(features, feature::threads)) {
    if (context.options.executor && kernel.sweep == Sweep::output_rows &&
        context.step.grain() != 0 && rows.size() > context.step.grain()) {
      return run_in_parallel(kernel, context, rows);
    }
  }
  return kernel.run(context, rows);
}

/// The first input that the caller has not supplied, or the number of inputs.
inline std::size_t first_unsupplied(const Ports& inputs, const Memory& memory,
                                    const RunOptions& options) {
  std::size_t index = 0;
  for (const schema::Port* port : inputs) {
    if ((port->source() == Source::External && memory.external[port->offset()].data == nullptr) ||
        (port->source() == Source::Rows && !options.read_rows)) {
      break;
    }
    ++index;
  }
  return index;
}

/// Computes those of the rows that the step has, and that any count of its asks for. False if it
/// fails, or the count passes its bound.
template <Variants features>
bool run_within(KernelTable kernels, const StepContext& context, Range rows) {
  const schema::Step& step = context.step;
  const KernelEntry& kernel = *find_kernel(kernels, step.op_type());
  std::uint32_t end = row_count(step, kernel.sweep);
  if (has_any(features, feature::counts) && step.bound() != 0) {
    const std::uint32_t count = read_count(address_of(context.memory, step.count()));
    if (count > step.bound()) {
      return false;
    }
    end = end / step.bound() * count;
  }
  rows.end = std::min(rows.end, end);
  return rows.begin >= rows.end || run_rows<features>(kernel, context, rows);
}

/// Returns the index of the step that failed, or the number of steps.
template <Variants features>
inline std::uint32_t run_steps(const schema::Plan& plan, KernelTable kernels, const Memory& memory,
                               const RunOptions& options) {
  constexpr bool has_chains = has_any(features, feature::chains);
  const auto& steps = *plan.steps();
  for (std::uint32_t first = 0; first < steps.size();) {
    const schema::Chain* stored = has_chains ? steps.Get(first)->chain() : nullptr;
    const schema::Chain chain = stored == nullptr ? schema::Chain(1, 1) : *stored;
    for (std::uint32_t turn = 0; turn < chain.turns(); ++turn) {
      for (std::uint32_t index = first; index < first + chain.steps(); ++index) {
        const schema::Step& step = *steps.Get(index);
        const schema::Schedule* schedule = has_chains ? step.schedule() : nullptr;
        if (schedule != nullptr &&
            (turn < schedule->start() || (turn - schedule->start()) % schedule->period() != 0)) {
          continue;
        }
        const Range rows =
            schedule == nullptr ? Range{0, UINT32_MAX} : rows_in_turn(*schedule, turn, UINT32_MAX);
        if (!run_within<features>(kernels, {plan, step, memory, options}, rows)) {
          return index;
        }
        if (options.after_step) {
          options.after_step(index);
        }
      }
    }
    first += chain.steps();
  }
  return steps.size();
}

// Errors are built out of line, so that their text takes no stack while kernels run.

template <bool is_long>
INGOT_NOINLINE Status unsupplied(const Ports& inputs, std::size_t index) {
  const schema::Port& port = port_at(inputs, index);
  const char* const cause = port.source() == Source::Rows ? "run() was given no read_rows"
                                                          : "bind_input() was not called";
  if constexpr (is_long) {
    return mismatch("input", info_of(inputs, index)) << cause;
  } else {
    return Error(ErrorCode::wrong_tensor)
           << "input '" << quotable(text_of(port.name()), 80) << "': " << cause;
  }
}

template <bool is_long>
INGOT_NOINLINE Status bad_index(const schema::Plan& plan, std::uint32_t step) {
  Error error(ErrorCode::bad_index);
  return name_step<is_long>(error, plan, step) << " met an index that is out of range";
}

template <bool is_long>
INGOT_NOINLINE Status overflow(const schema::Plan& plan, std::uint32_t step) {
  Error error(ErrorCode::overflow);
  return name_step<is_long>(error, plan, step)
         << " overflowed half precision, which ends at 65504; check the input's scale, or compile "
            "without --float16";
}

template <bool is_long>
INGOT_NOINLINE Status bad_length(const schema::Plan& plan, std::uint32_t step) {
  Error error(ErrorCode::bad_length);
  const auto& length = parameters_of<schema::Length>(*plan.steps()->Get(step));
  name_step<is_long>(error, plan, step);
  if (length.check() == schema::LengthCheck::Match) {
    return error << " met a length that does not fit the shape beside it";
  }
  return error << " met a length outside 0 to " << length.bound()
               << (length.check() == schema::LengthCheck::Lowered
                       ? "; compile with a larger --max-length"
                       : "");
}

/// Why that step failed.
template <Variants features>
Status explain(const schema::Plan& plan, std::uint32_t failed) {
  constexpr bool is_long = has_any(features, feature::long_messages);
  if constexpr (has_any(features, feature::counts)) {
    if (plan.steps()->Get(failed)->op_type() == schema::Op::Length) {
      return bad_length<is_long>(plan, failed);
    }
  }
  if constexpr (has_any(features, feature::float16)) {
    if (computes_in_float16(plan.steps()->Get(failed)->op_type())) {
      return overflow<is_long>(plan, failed);
    }
  }
  trap_unless(has_any(features, feature::indices));
  return bad_index<is_long>(plan, failed);
}

/// Firmware goes without the code and the messages of the features that it lacks.
template <Variants features>
Status execute(const schema::Plan& plan, KernelTable kernels, const Memory& memory,
               const RunOptions& options) {
  constexpr bool is_long = has_any(features, feature::long_messages);
  if constexpr (has_any(features, feature::supplied_inputs)) {
    const std::size_t missing = first_unsupplied(*plan.inputs(), memory, options);
    if (missing != plan.inputs()->size()) {
      return unsupplied<is_long>(*plan.inputs(), missing);
    }
  }
  const std::uint32_t failed = run_steps<features>(plan, kernels, memory, options);
  return failed == plan.steps()->size() ? Status() : explain<features>(plan, failed);
}

inline bool falls_back(const schema::Plan& plan, KernelTable kernels, std::size_t index) {
  const schema::Step& step = *plan.steps()->Get(static_cast<std::uint32_t>(index));
  return !find_kernel(kernels, step.op_type())->is_tuned(step);
}

}  // namespace ingot::INGOT_DETAIL
