// A run in slices, for a main loop that must stay live, or for a frame that arrives in pieces.
//
//     bool detect(ingot::Interpreter<>& net, void (*poll)()) {
//       ingot::Run run(net);
//       for (;; poll()) {
//         const ingot::Result<ingot::Progress> progress = run.resume(50'000);
//         if (!progress || *progress == ingot::Progress::done) { return bool(progress); }
//       }
//     }
//
// - The outputs are those of `Interpreter::run`, byte for byte.
// - Until it is done or cancelled, the run holds its net's arena, inputs included. If it finds that
//   something else has written there, it fails with `lost_state`.
// - The net must outlive it. After a run is done, has failed or was cancelled, the next call begins
//   another.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cstddef>
#include <cstdint>

#include "ingot/detail/run/paused_run.hpp"
#include "ingot/interpreter.hpp"

namespace ingot {

/// For a slice that goes as far as it can.
inline constexpr std::size_t unbounded_work = SIZE_MAX;

inline namespace INGOT_BUILD {
inline namespace INGOT_ISA {

template <class KernelList = AllKernels>
class Run {
 public:
  explicit Run(Interpreter<KernelList>& net) : net_(&net) {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  /// Does at most so much work: multiply-accumulates, or elements for a step that has none. A slice
  /// computes at least one row, so the bound holds from `least_work` up.
  Result<Progress> resume(std::size_t work, const RunOptions& options = {}) {
    return paused_.resume(*net_, work, options);
  }

  /// For --camera-rows, in place of `read_rows`: resumes with the frame's next bytes, which need
  /// not be whole rows. They must last until the run needs rows again or is done. A push that is
  /// refused leaves the run as it was.
  Result<Progress> push_rows(Span<const std::byte> bytes, std::size_t work = unbounded_work,
                             const RunOptions& options = {}) {
    return paused_.push_rows(*net_, bytes, work, options);
  }

  /// Gives the arena back. If the run had begun to update state, the net needs `reset_state`, and
  /// refuses to run until then.
  void cancel() { paused_.cancel(*net_); }

  bool is_under_way() const { return paused_.is_under_way(); }

  /// That of the plan's largest row, which --slice-work lowers.
  std::size_t least_work() const {
    return detail::catalogue::least_slice(detail::root_of(net_->plan()));
  }

 private:
  Interpreter<KernelList>* net_;
  detail::PausedRun paused_;
};

}  // namespace INGOT_ISA
}  // namespace INGOT_BUILD
}  // namespace ingot

#endif
#include "ingot/detail/config/epilogue.hpp"
