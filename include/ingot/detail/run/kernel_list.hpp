#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "ingot/detail/base/digest.hpp"
#include "ingot/detail/run/execute.hpp"
#include "ingot/detail/run/kernel_table.hpp"
#include "ingot/detail/run/routines.hpp"
#include "ingot/detail/run/verify.hpp"
#include "ingot/detail/run/verify_counts.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// The steps of these kinds must have been included by the time that it is used.
template <schema::Op... kinds>
struct KernelList {
  static constexpr bool keeps_state = true;
  /// Without such steps, nothing is linked for lengths that depend on the data.
  static constexpr bool has_counts = (takes_counts(kinds) || ...);

  static KernelTable table() {
    static constexpr std::array<KernelEntry, sizeof...(kinds)> entries{
        KernelEntry{kinds, catalogue::Rows<kinds>::sweep, &Step<kinds>::check,
                    &catalogue::Rows<kinds>::reads, &Step<kinds>::is_tuned, &Step<kinds>::run}...};
    return entries;
  }

  /// Constant, so that an optimised program links only those that it calls.
  INGOT_INLINE static const internal::Routines& routines() { return all_routines; }

 private:
  static Result<Plan> open(Span<const std::byte> bytes, Checksum checksum) {
    return open_plan(bytes, checksum, verify_parameters<kinds...>);
  }
  static bool verify_plan(const Plan& plan, Span<std::byte> arena, Error& error) {
    if constexpr (has_counts) {
      return verify(root_of(plan), table(), arena, arena_alignment, error) &&
             verify_counts(root_of(plan), table(), error);
    }
    return verify(root_of(plan), table(), arena, arena_alignment, error);
  }
  static Status run_plan(const Plan& plan, const Memory& memory, const RunOptions& options) {
    return execute<(computes_in_float16(kinds) || ...), has_counts>(root_of(plan), table(), memory,
                                                                    options);
  }
  static bool step_falls_back(const Plan& plan, std::size_t step) {
    return falls_back(root_of(plan), table(), step);
  }

  static constexpr internal::Routines all_routines{INGOT_ISA_NAME,  open,     verify_plan, run_plan,
                                                   step_falls_back, digest_of};
};

template <std::size_t... indices>
KernelList<static_cast<schema::Op>(indices + 1)...> list_of(std::index_sequence<indices...>);

using EveryKernel =
    decltype(list_of(std::make_index_sequence<static_cast<std::size_t>(schema::Op::MAX)>()));

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
