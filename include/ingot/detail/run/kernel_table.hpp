#pragma once

#include <cstdint>

#include "ingot/detail/catalogue/rows.hpp"
#include "ingot/detail/format/schedule.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {

using catalogue::row_count;
using catalogue::Sweep;

using RunStep = bool (*)(const StepContext&, Range);

/// One kind of step, as the interpreter calls it. A build links only the entries that it lists.
struct KernelEntry {
  schema::Op kind;
  Sweep sweep;
  /// These two are null in a table that verifies nothing.
  bool (*check)(const Operands&);
  Range (*reads)(const catalogue::Reading&, Range);
  bool (*is_tuned)(const schema::Step&);
  RunStep run;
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

/// The names of all the kinds take a kilobyte.
template <bool names_kind = true>
Error& name_step(Error& error, const schema::Plan& plan, std::uint32_t index) {
  const schema::Step& step = *plan.steps()->Get(index);
  error << "step " << index << " (";
  if constexpr (names_kind) {
    error << schema::EnumNameOp(step.op_type()) << " ";
  }
  return error << "'" << text_of(step.name()) << "')";
}

}  // namespace ingot::INGOT_DETAIL
