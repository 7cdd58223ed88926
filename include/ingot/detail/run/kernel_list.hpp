#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "ingot/detail/base/digest.hpp"
#include "ingot/detail/run/execute.hpp"
#include "ingot/detail/run/kernel_table.hpp"
#include "ingot/detail/run/routines.hpp"
#include "ingot/detail/run/verify.hpp"
#include "ingot/detail/run/verify_counts.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// A kind of step, with only those variants of its kernels. It must have been included by the time
/// that this is used.
template <schema::Op kind, Variants variants = every_variant>
struct Use {
  /// Without what only verification calls.
  static constexpr KernelEntry entry_to_run() {
    return {kind,
            catalogue::Rows<kind>::sweep,
            nullptr,
            nullptr,
            has_any(variants, variant::portable) ? &Step<kind>::is_tuned : &StepDefaults::is_tuned,
            run_of<Step<kind>>(0)};
  }

  static constexpr KernelEntry entry() {
    KernelEntry whole = entry_to_run();
    whole.check = &Step<kind>::check;
    whole.reads = &catalogue::Rows<kind>::reads;
    return whole;
  }

 private:
  /// A step that has variants takes them as its `run`'s template argument.
  template <class Own, class = decltype(Own::template run<variants>(
                           std::declval<const StepContext&>(), Range()))>
  static constexpr RunStep run_of(int /*preferred*/) {
    return &Own::template run<variants>;
  }
  template <class Own>
  static constexpr RunStep run_of(long /*otherwise*/) {
    return &Own::run;
  }
};

/// Runs sound plans on `Kernels::table()`, with those features of the executor.
template <class Kernels, Variants features>
struct RunnerOf {
  static Status run(const Plan& plan, const Memory& memory, const RunOptions& options) {
    return execute<features>(root_of(plan), Kernels::table(), memory, options);
  }
  static Status run_piece(const Plan& plan, const Memory& memory, const RunOptions& options,
                          const internal::Piece& piece) {
    const schema::Plan& root = root_of(plan);
    const StepContext context{root, *root.steps()->Get(piece.step), memory, options};
    return run_within<features>(Kernels::table(), context, {piece.first_row, piece.end_row})
               ? Status()
               : explain<features>(root, piece.step);
  }
  static bool step_falls_back(const Plan& plan, std::size_t step) {
    return Kernels::may_fall_back && falls_back(root_of(plan), Kernels::table(), step);
  }

  static constexpr internal::Runner runner{INGOT_ISA_NAME, run, step_falls_back, run_piece,
                                           has_any(features, feature::state) ? digest_of : nullptr};
};

/// Verifies and runs any plan whose steps are of these kinds.
template <schema::Op... kinds>
struct KernelList {
  static constexpr bool keeps_state = true;
  /// Without such steps, nothing is linked for lengths that depend on the data.
  static constexpr bool has_counts = (takes_counts(kinds) || ...);
  static constexpr bool may_fall_back = true;
  /// It trusts no plan.
  using LinkedPlan = void;

  static KernelTable table() {
    static constexpr std::array<KernelEntry, sizeof...(kinds)> entries{Use<kinds>::entry()...};
    return entries;
  }

  /// Constant, so that an optimised program links only those that it calls.
  INGOT_INLINE static const internal::Routines& routines() { return all_routines; }
  static const char* instruction_set() { return INGOT_ISA_NAME; }

 private:
  static constexpr Variants features =
      ~(only_if(!has_counts, feature::counts) |
        only_if(!(computes_in_float16(kinds) || ...), feature::float16));

  static Result<Plan> open(Span<const std::byte> bytes, Checksum checksum) {
    return open_plan(bytes, checksum, verify_parameters<kinds...>);
  }
  static bool verify_plan(const Plan& plan, Error& error) {
    if constexpr (has_counts) {
      return verify(root_of(plan), table(), error) && verify_counts(root_of(plan), table(), error);
    }
    return verify(root_of(plan), table(), error);
  }

  static constexpr internal::Routines all_routines{open, verify_plan,
                                                   &RunnerOf<KernelList, features>::runner};
};

template <std::size_t... indices>
KernelList<static_cast<schema::Op>(indices + 1)...> list_of(std::index_sequence<indices...>);

using EveryKernel =
    decltype(list_of(std::make_index_sequence<static_cast<std::size_t>(schema::Op::MAX)>()));

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
