#pragma once

// How much work a step of a plan does, and into what pieces a run in slices may cut it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "ingot/detail/catalogue/rows.hpp"
#include "ingot/detail/format/macs.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

template <std::size_t... kinds>
Sweep sweep_of(schema::Op kind, std::index_sequence<kinds...> /*all*/) {
  static constexpr Sweep sweeps[] = {Rows<static_cast<schema::Op>(kinds)>::sweep...};
  return sweeps[static_cast<std::size_t>(kind)];
}

inline std::uint32_t row_count(const schema::Step& step) {
  constexpr std::size_t kinds = static_cast<std::size_t>(schema::Op::MAX) + 1;
  return row_count(step, sweep_of(step.op_type(), std::make_index_sequence<kinds>()));
}

/// A sound step as rows of equal work: their multiply-accumulates, or else their elements.
struct Work {
  explicit Work(const schema::Step& step) : multiple(multiple_of(step)), rows(row_count(step)) {
    const std::uint64_t total = std::max<std::uint64_t>(macs_of(step), elements_of(step));
    constexpr std::uint32_t most = 1U << 29U;
    per_row = static_cast<std::uint32_t>(std::min<std::uint64_t>((total - 1) / rows + 1, most));
  }

  std::uint64_t of(std::uint32_t count) const { return std::uint64_t{per_row} * count; }
  /// That of the least piece.
  std::uint32_t least() const { return per_row * std::min(multiple, rows); }

  /// A range of rows starts at a multiple of this.
  std::uint32_t multiple;
  std::uint32_t rows;
  std::uint32_t per_row;

 private:
  static std::uint32_t multiple_of(const schema::Step& step) {
    if (step.op_type() == schema::Op::Winograd) {
      return parameters_of<schema::Winograd>(step).output_side();
    }
    return step.op_type() == schema::Op::Float16Winograd ? 2 : 1;
  }

  static std::uint32_t elements_of(const schema::Step& step) {
    const auto in = [](const schema::Operand& operand) {
      return operand.height() * operand.width() * operand.channels();
    };
    if (step.op_type() == schema::Op::Copy) {
      std::uint32_t moved = 1;
      for (const schema::Loop* loop : *parameters_of<schema::Copy>(step).loops()) {
        moved *= loop->count();
      }
      return moved;
    }
    const bool reads_all = step.inputs()->size() != 0 && step.op_type() != schema::Op::Gather;
    return std::max(in(first_output(step)), reads_all ? in(*step.inputs()->Get(0)) : 0);
  }
};

/// The index of the step whose least piece is the most work. The plan must have a step.
inline std::uint32_t coarsest_step(const schema::Plan& plan) {
  const auto& steps = *plan.steps();
  std::uint32_t found = 0;
  for (std::uint32_t index = 1; index < steps.size(); ++index) {
    found = Work(*steps.Get(index)).least() > Work(*steps.Get(found)).least() ? index : found;
  }
  return found;
}

/// The least bound on a slice's work that every slice of a run can keep.
inline std::uint32_t least_slice(const schema::Plan& plan) {
  return plan.steps()->size() == 0 ? 0 : Work(*plan.steps()->Get(coarsest_step(plan))).least();
}

}  // namespace ingot::INGOT_DETAIL::catalogue
