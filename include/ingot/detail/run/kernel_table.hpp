#pragma once

#include <cstdint>

#include "ingot/detail/catalogue/rows.hpp"
#include "ingot/detail/format/schedule.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {

using catalogue::Sweep;

/// One kind of step, as the interpreter calls it. A build links only the entries that it lists.
struct KernelEntry {
  schema::Op kind;
  Sweep sweep;
  bool (*check)(const Operands&);
  Range (*reads)(const catalogue::Reading&, Range);
  bool (*is_tuned)(const schema::Step&);
  bool (*run)(const StepContext&, Range);
};

using KernelTable = Span<const KernelEntry>;

inline const KernelEntry* find_kernel(KernelTable table, schema::Op kind) {
  for (const KernelEntry& entry : table) {
    if (entry.kind == kind) {
      return &entry;
    }
  }
  return nullptr;
}

/// How many rows a step's work divides into.
inline std::uint32_t row_count(const schema::Step& step, Sweep sweep) {
  if (sweep == Sweep::whole) {
    return 1;
  }
  return (sweep == Sweep::input_rows ? step.inputs() : step.outputs())->Get(0)->height();
}

inline Error& name_step(Error& error, const schema::Plan& plan, std::uint32_t index) {
  const schema::Step& step = *plan.steps()->Get(index);
  return error << "step " << index << " (" << schema::EnumNameOp(step.op_type()) << " '"
               << text_of(step.name()) << "')";
}

}  // namespace ingot::INGOT_DETAIL
